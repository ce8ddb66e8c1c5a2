"""One event in, one reply out. The hook speaks only on an exact trigger, and says each thing once."""

from __future__ import annotations

import os

from rulefold.files.usage_log import Use
from rulefold.hooks import triggers
from rulefold.hooks.locating import project_path
from rulefold.hooks.memory import Memory
from rulefold.hooks.opened import opened_items
from rulefold.hooks.tasks import ConversationTask
from rulefold.model import stop_replies
from rulefold.model.agents import AGENTS
from rulefold.model.closure import closure
from rulefold.model.ref import RuleRef

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulefold.hooks.content import ContentFindings
    from rulefold.hooks.events import Event, Reply
    from rulefold.hooks.table import AgentTable
    from rulefold.model.hook_table import GuardTrigger

_WRITE_DENIED = "Not written yet: these rules apply to this file. Follow them, then make the edit again."
_COMMAND_DENIED = "Not run yet: these rules apply to this command. Follow them, then run the command again."
_LOADED_NATIVELY = "loaded natively"
_WITHOUT_ENTRY_FILES = "has no entry files"


class Responder:
    """Answers one event. On the way it collects what to log, and what to tell the user."""

    def __init__(self, event: Event, table: AgentTable, memory: Memory) -> None:
        self.event = event
        self.table = table
        self.memory = memory
        self.uses: list[Use] = []
        self.warnings: list[str] = []

    def reply(self) -> Reply:
        if self.memory.note("begun"):
            self.uses.append(Use(event="conversation"))
            if self.table.has_stop_gate and self.event.moment != "stop" and not self.event.parent:
                from rulefold.hooks.conversation_change import note_start

                note_start(self.table, self.memory)
        if self.event.moment == "stop":
            return self._reply_to_stop()
        if self.event.moment == "compress":
            if self.event.source == "manual" or not self.event.kind.may_be_idle:
                self.memory.note("compacted")
            return {}
        return self._reply_to_work()

    def _reply_to_work(self) -> Reply:
        """Denials come first: a guard's, a violation's, and that of a first command or write. Then comes context."""
        event = self.event
        paths = triggers.project_paths(event, self.table.root)
        self._observe(paths)

        guards = self._fired_guards(paths)
        guarded_rules = [guard["rule"] for guard in guards]
        if denials := [_guard_message(guard) for guard in guards if guard["action"] == "deny"]:
            # The reason for a blocked prompt goes to the user, so no rule would reach the agent with it.
            delivered = [] if event.moment == "prompt" else self._take_undelivered(guarded_rules)
            return event.denial(self._compose(denials, delivered))

        content = self._content()
        due = self._due_items(paths, content)
        if content and content.is_refused:
            return event.denial(self._compose(content.report, self._take_undelivered(due)))
        before_the_command = triggers.items_for_command(event, self.table)
        self._log_triggered(before_the_command)
        if delivered := self._take_undelivered(before_the_command):
            return event.denial(self._compose([_COMMAND_DENIED], delivered + self._take_undelivered(due)))
        if event.moment == "before" and event.is_edit:
            urgent = [key for key in due if self.table.rank(key) <= self.table.synced["denyAt"]]
            if delivered := self._take_undelivered(urgent):
                return event.denial(self._compose([_WRITE_DENIED], delivered + self._take_undelivered(due)))

        # Only now, since a step that is denied reads nothing, and `cat RULE && git commit` would read too late.
        if event.moment == "before":
            self._note_opened(paths)
            self._note_loaded_natively(due)
        violations = self._violations_to_tell(content)
        if not event.kind.accepts_context:
            return {}
        reminders = [message for message in map(_guard_message, guards) if self.memory.mark_reminded(message)]
        delivered = self._take_undelivered([*self._lost_in_compaction(), *self._always_on(), *guarded_rules, *due])
        text = ""
        if violations or reminders or delivered:
            text = self._compose([*violations, *reminders] or ["Rules for this work:"], delivered)
        if event.moment == "prompt" and "recallTokens" in self.table.synced:
            text = self._with_what_is_recalled(text)
        return event.context(text) if text else {}

    def _with_what_is_recalled(self, rules: str) -> str:
        """The rules come first, and it gets the room that they leave."""
        from rulefold.hooks.message import CONTEXT_BYTES
        from rulefold.hooks.recall import recalled_text

        room = CONTEXT_BYTES - len(rules.encode())
        recalled, warnings = recalled_text(self.event, self.table, self.memory, room)
        self.warnings += warnings
        return "\n\n".join(filter(None, [rules, recalled]))

    def _reply_to_stop(self) -> Reply:
        task = self._task(self.memory)
        if not self.table.has_stop_gate or self.event.parent:
            return {}
        if self.event.is_repeated_stop or task.is_only_talk:
            task.note_stop()
            return {}
        from rulefold.hooks.gate import check_stop

        outcome = check_stop(self.table, task)
        self.warnings += outcome.warnings
        self.uses += [Use(event="selected", subject=ref) for ref in outcome.selected]
        self._log_triggered(outcome.unjudged)
        delivered = self._take_undelivered(outcome.unjudged)
        lead = [*outcome.problems, *([stop_replies.UNSEEN_RULES] if delivered else [])]
        if lead:
            return self.event.denial(self._compose(lead, delivered))
        task.note_stop()
        return {}

    def _task(self, memory: Memory) -> ConversationTask:
        receipt = self.table.synced["receipt"]
        return ConversationTask(memory, receipt and os.path.join(self.table.root, receipt))

    def _content(self) -> ContentFindings | None:
        """What the patterns make of the text that an edit writes. None where there is none to look at."""
        if not self.event.is_edit or not self.table.rule_set.get("code"):
            return None
        from rulefold.hooks.content import findings_for

        content = findings_for(self.event, self.table, self.memory)
        for rule, why in content.skipped.items() if content else ():
            if self.memory.note(f"skipped {rule}"):
                self.warnings.append(f"a pattern of {rule} was skipped: {why}")
        return content

    def _violations_to_tell(self, content: ContentFindings | None) -> list[str]:
        """Where the client calls again once the edit is made, they wait for that: the user may yet refuse it."""
        event = self.event
        if not content or event.has_failed:
            return []
        calls_again = event.tool == "edit" and self.table.synced.get("hearsAfterEdits")
        if event.moment == "before" and (calls_again or not event.kind.accepts_context):
            from rulefold.hooks.content import keep_for_afterwards

            keep_for_afterwards(content, event, self.memory)
            return []
        return content.report

    def _observe(self, paths: list[str]) -> None:
        """Note talk and work, for the Stop gate. A subagent's work is its parent's."""
        event = self.event
        if event.moment == "start":
            self.memory.forget_old_conversations()
        elif event.moment == "prompt":
            self._task(self.memory).note_prompt()
        elif event.moment == "before" and event.tool in ("edit", "shell"):
            whose_work = Memory.open(self.table.root, event.parent) if event.parent else self.memory
            edits_the_project = event.is_edit and any(path != self.table.synced["receipt"] for path in paths)
            self._task(whose_work).note_work(is_an_edit=edits_the_project)
        elif event.moment == "subagent":
            skips_entry_files = event.client.skips_entry_files
            if skips_entry_files and skips_entry_files(event.subagent_type, self.table.root):
                self.memory.note(_WITHOUT_ENTRY_FILES)

    def _note_opened(self, paths: list[str]) -> None:
        for key in opened_items(self.event, paths, self.table):
            item = self.table.item(key)
            self.memory.mark_delivered(key, item["version"])
            if RuleRef.parse(key):
                self.uses.append(Use(event="opened", subject=key, tokens=item["tokens"]))

    def _note_loaded_natively(self, due: list[str]) -> None:
        """What is among the agent's own rule files comes with this step's result, and need not be sent."""
        event = self.event
        for key in due:
            item = self.table.item(key)
            is_a_native_topic = event.agent in item.get("native", ()) and event.tool in event.client.loads_rules_on
            if is_a_native_topic or (self.table.has_a_native_file(key) and self._loads_native_rules()):
                self.memory.mark_delivered(key, item["version"])
                if not is_a_native_topic:
                    self.memory.note(f"{_LOADED_NATIVELY} {key}")

    def _loads_native_rules(self) -> bool:
        """Whether the caller is the client itself, and does so for this tool and these files."""
        event, variable = self.event, self.event.client.own_variable
        if event.tool not in event.client.loads_rules_on or (variable and variable not in os.environ):
            return False
        return not event.started_in or all(project_path(file, event.cwd, event.started_in) for file in event.files)

    def _fired_guards(self, paths: list[str]) -> list[GuardTrigger]:
        fired, timed_out = triggers.fired_guards(self.event, paths, self.table)
        self.warnings += [f"a guard of {guard['rule']} took too long, and was skipped" for guard in timed_out]
        self._log_triggered([guard["rule"] for guard in fired])
        return fired

    def _due_items(self, paths: list[str], content: ContentFindings | None) -> list[str]:
        """The rules and indexes that the event's files, their text or its prompt call for."""
        due = triggers.items_for_paths(self.event, paths, self.table)
        if content or not self.event.is_edit:
            undecided = content.skipped if content else {}
            due = [key for key in due if key in undecided or not self.table.item(key).get("byContent")]
        due += content.rules if content else []
        self._log_triggered(due)
        for intent in triggers.fired_intents(self.event, self.table):
            if self.table.reaches_agent(intent["skill"]):
                due.append(intent["skill"])
                self._log_triggered([intent["skill"]])
            else:  # the index of a manual-only skill is never sent
                due += filter(self.table.reaches_agent, intent["rules"])
            self._log_triggered(intent["rules"])
        return due

    def _lost_in_compaction(self) -> list[str]:
        """What was delivered before the context was compacted. After it was cleared, nothing comes back unasked."""
        starts_afresh = self.event.moment == "start" and self.event.source in ("compact", "clear")
        if not starts_afresh and not self.memory.forget("compacted"):
            return []
        delivered = self.memory.forget_deliveries()
        # The client brings those back itself, with their files.
        lost = [key for key in delivered if not self.memory.forget(f"{_LOADED_NATIVELY} {key}")]
        return [] if self.event.source == "clear" else lost

    def _always_on(self) -> list[str]:
        """Most are inlined already. The others a registry has approved since the last sync, or a subagent lacks."""
        always = self.table.rule_set["always"]
        if self.event.moment == "subagent":
            folder = triggers.working_folder(self.event, self.table)
            always = [key for key in self.table.rule_set["items"] if self.table.holds_in(key, folder) or key in always]
        return [key for key in always if self.event.agent in self.table.item(key).get("always", ())]

    def _is_in_an_entry_file(self, key: str) -> bool:
        """Not every agent loads a package's entry file when it comes from above."""
        if not self.table.is_inlined(key) or self.memory.time_of(_WITHOUT_ENTRY_FILES) is not None:
            return False
        loads_nested_files = AGENTS[self.event.agent].nested_files or self.event.client.loads_nested_files
        if "package" not in self.table.item(key) or loads_nested_files:
            return True
        return self.table.holds_in(key, triggers.working_folder(self.event, self.table))

    def _take_undelivered(self, keys: list[str]) -> list[str]:
        """Those of the items, and of the rules that they require, that are not in context. They now count as there."""
        fresh = []
        for key in closure(keys, self.table.required_by):
            if not self.table.reaches_agent(key) or self._is_in_an_entry_file(key):
                continue
            if self.memory.mark_delivered(key, self.table.item(key)["version"]):
                fresh.append(key)
        return fresh

    def _compose(self, lead: list[str], keys: list[str]) -> str:
        from rulefold.hooks.message import compose  # most events get no reply

        message = compose(self.table, lead, keys)
        for key in message.shown:
            self.uses.append(Use(event="shown", subject=key, tokens=self.table.item(key)["tokens"]))
        for key in message.unreadable:
            self.warnings.append(f"the page of {key} is missing; run `rulefold sync`")
        for key in message.left_out:  # the next trigger must bring them
            self.memory.unmark_delivered(key, self.table.item(key)["version"])
        return message.text

    def _log_triggered(self, keys: list[str]) -> None:
        for key in keys:
            if self.memory.note(f"triggered {key}"):
                self.uses.append(Use(event="triggered", subject=key))


def _guard_message(guard: GuardTrigger) -> str:
    verb = "Blocked by" if guard["action"] == "deny" else "Mind"
    return f"{verb} the rule {guard['rule']}. {guard['message']}".strip()
