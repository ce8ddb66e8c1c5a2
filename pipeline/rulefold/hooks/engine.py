"""One event in, one reply out. The hook speaks only on an exact trigger, and says each thing once."""

import os
import re

from rulefold.hooks.events import Event
from rulefold.hooks.memory import Memory
from rulefold.hooks.message import Message
from rulefold.hooks.table import Table
from rulefold.matching import guard_matches, intent_matches, path_matches

_GIVEN = "given "
_PATH_CHARS = 4_096


class Engine:
    def __init__(self, event: Event, table: Table) -> None:
        self.event, self.table = event, table
        self.memory = Memory(table.root, event.conversation)
        self.usage: list[tuple[str, str, int]] = [("conversation", "", 0)] * self.memory.claim("begun")
        self.warnings: list[str] = []
        self.paths = [path for file in event.files if (path := self._in_project(file))]

    def reply(self) -> dict[str, object]:
        event = self.event
        if event.moment == "stop":
            return self._stop()
        if event.moment == "compress":
            # Gemini also sends this before every turn, whether or not it goes on to compress.
            if event.source == "manual":
                self.memory.claim("compacted")
            return {}
        self._observe()
        denials, reminders, guarded = self._guards()
        if denials:
            return event.denial(self._message(denials, [] if event.moment == "prompt" else self._claim(guarded)))

        keys = self._for_paths() + self._for_prompt()
        deny_at = self.table.options["denyAt"] if event.moment == "before" and event.is_edit else -1
        if urgent := self._claim([key for key in keys if self.table.rank(key) <= deny_at]):
            lead = "Not written yet: these rules apply to this file. Follow them, then make the edit again."
            return event.denial(self._message([lead], urgent + self._claim(keys)))
        if not event.accepts_context:
            return {}
        reminders = [message for message in reminders if self.memory.claim(f"{_GIVEN} {message}")]
        fresh = self._claim([*self._after_compaction(), *self._new_always_on(), *guarded, *keys])
        return event.context(self._message(reminders or ["Rules for this work:"], fresh) if fresh or reminders else "")

    def _in_project(self, file: str) -> str:
        if len(file) > _PATH_CHARS or "\0" in file:
            return ""
        path = os.path.join(self.event.cwd, file)
        for resolve in (os.path.abspath, os.path.realpath):
            if (inside := resolve(path).removeprefix(os.path.join(resolve(self.table.root), ""))) != resolve(path):
                return inside.replace(os.sep, "/")
        return ""

    def _observe(self) -> None:
        """Note work for the Stop gate, and rule pages that the agent opens by itself."""
        event = self.event
        if event.moment == "start":
            self.memory.forget_old_conversations()
        elif event.moment == "prompt":
            self.memory.claim("prompted")
        elif event.moment == "before":
            if event.tool in ("edit", "shell"):
                self.memory.claim("worked")
            is_reading = event.tool == "read" or event.command.startswith("cat ")
            for text in (*self.paths, event.command[:_PATH_CHARS]) if is_reading else ():
                for skill, rule in (
                    re.findall(r"([^/\s]+)/(?:contracts|rules)/([^/\s]+)\.md", text) if ".md" in text else ()
                ):
                    if (
                        item := self.table.item(key := f"{skill}/{rule}")
                    ) and f"{self.table.home(key)}/{skill}/" in text:
                        self.usage.append(("opened", key, item["tokens"]))
                        self.memory.claim(self._fact(key))

    def _guards(self) -> tuple[list[str], list[str], list[str]]:
        """The messages of those that deny, of those that remind, and their rules."""
        event = self.event
        subjects = {"prompt": [event.prompt]} if event.moment == "prompt" else {}
        if event.tool:
            subjects = {
                "edit" if event.is_edit else "read": self.paths,
                "shell": [event.command] * (event.tool == "shell"),
            }
        messages: dict[str, list[str]] = {"deny": [], "remind": []}
        keys = []
        for guard in self.table.rules["guards"]:
            texts = [text for kind in guard["on"] for text in subjects.get(kind, ())]
            is_due = guard["action"] == "remind" or event.moment != "after"
            try:
                if (
                    is_due
                    and self.table.item(guard["rule"])
                    and any(guard_matches(guard["literal"], guard["pattern"], t) for t in texts)
                ):
                    verb = "Blocked by" if guard["action"] == "deny" else "Mind"
                    messages[guard["action"]].append(f"{verb} the rule {guard['rule']}. {guard['message']}".strip())
                    keys.append(guard["rule"])
            except TimeoutError:
                self.warnings.append(f"a guard of {guard['rule']} took too long, and was skipped")
        self._triggered(keys)
        return messages["deny"], messages["remind"], keys

    def _for_paths(self) -> list[str]:
        if not self.paths:
            return []
        keys = [
            key
            for patterns, held in self.table.rules["paths"]
            if any(path_matches(patterns, path) for path in self.paths)
            for key in held
            if (item := self.table.item(key))
            # For Claude, the hook stands in for native rules, which arrive on a read too.
            and (self.event.is_edit or (self.event.agent == "claude" and "claude" in item.get("lazy", ())))
        ]
        self._triggered(keys)
        return keys

    def _for_prompt(self) -> list[str]:
        prompt = " ".join(self.event.prompt.lower().split()) if self.event.moment == "prompt" else ""
        keys = []
        for words, skill, refs in self.table.rules["intents"]:
            if (
                intent_matches(words, prompt)
                and self.table.item(skill)
                and (not refs or any(map(self.table.item, refs)))
            ):
                self._triggered([skill, *refs])
                keys.append(skill)
        return keys

    def _after_compaction(self) -> list[str]:
        is_cleared = self.event.moment == "start" and self.event.source in ("compact", "clear")
        if not is_cleared and not self.memory.release("compacted"):
            return []
        given = [fact for fact in self.memory.facts() if fact.startswith(_GIVEN) and self.memory.release(fact)]
        return [] if self.event.source == "clear" else [fact.removeprefix(_GIVEN).rpartition(" ")[0] for fact in given]

    def _new_always_on(self) -> list[str]:
        """Those that a registry has approved since the last sync."""
        items = self.table.rules["items"]
        return [key for key in self.table.rules["always"] if self.event.agent in items[key]["always"]]

    def _triggered(self, keys: list[str]) -> None:
        self.usage += [("triggered", key, 0) for key in keys if self.memory.claim(f"triggered {key}")]

    def _claim(self, keys: list[str]) -> list[str]:
        """Those of `keys`, and of the rules that they require, that are not in context yet."""
        waiting, seen, fresh = list(dict.fromkeys(keys)), set(keys), []
        for key in waiting:  # it grows
            if item := self.table.item(key):
                waiting += [ref for ref in item.get("requires", ()) if ref not in seen]
                seen.update(item.get("requires", ()))
                fresh += [key] * (not self.table.is_inlined(key) and self.memory.claim(self._fact(key)))
        return fresh

    def _fact(self, key: str) -> str:
        return f"{_GIVEN}{key} {self.table.rules['items'][key]['version']}"

    def _message(self, lead: list[str], keys: list[str]) -> str:
        message = Message(self.table, lead, keys)
        self.usage += [("shown", key, self.table.tokens(key)) for key in message.shown]
        self.warnings += [f"the page of {key} is missing; run `rulefold sync`" for key in message.unreadable]
        for key in message.left_out:  # the next trigger must bring them
            self.memory.release(self._fact(key))
        return message.text

    def _stop(self) -> dict[str, object]:
        began = self.memory.since("worked")
        is_only_talk = began is None and self.memory.since("prompted") is not None
        if not self.table.options["receipt"] or self.event.is_repeated_stop or is_only_talk:
            return {}
        from rulefold.hooks.gate import check_receipt

        problems, selected = check_receipt(self.table, began)
        self.usage += [("selected", ref, 0) for ref in selected]
        return self.event.denial(self._message(problems, [])) if problems else {}
