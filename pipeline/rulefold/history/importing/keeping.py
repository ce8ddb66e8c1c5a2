"""What is kept of each item of a transcript. Of tool output and injected text, that is only the names of rules."""

import re
from collections.abc import Iterator

from rulefold.agents.generated_mark import all_generated_from
from rulefold.base import limits
from rulefold.history.redaction import redacted
from rulefold.history.scope import ProjectScope
from rulefold.history.steps import CUT, REDACTED, WHOLE_SKILL, ArchivedStep
from rulefold.model.ref import RuleRef
from rulefold.model.stop_replies import is_a_stop_reply
from rulefold.model.tool_call import ToolCall, text_of
from rulefold.model.transcript import TranscriptItem

_NAME = r"[\w.-]{1,200}"
# As `hooks/message.py` heads a rule or points to one, and as `pack` and `review` head one.
_SENT_BY_THE_HOOK = re.compile(rf"\n(?:\[|- )({_NAME}/{_NAME}): (?:\S{{1,500}}\.md\b|run `)")
_PACKED = re.compile(rf"(?:^|\n|\\n)# [A-Z]{{1,9}}\d{{1,5}} ({_NAME}/{_NAME})")
# A page, several as in `{a,b}.md` or `*.md`, or a handbook. The skill is not named after a `cd` into it.
_PAGES = re.compile(
    rf"(?:/({_NAME})/|\s)(?:(?:contracts|rules)/\{{?([\w.,*-]{{1,1000}}?)\}}?(?:\.part\d+)?|HANDBOOK)\.md\b"
)
_PRINTING = re.compile(r"(?:^|[;&|\n] ?)(?:cat|sed -n|head|nl|bat|less|[Gg]et-[Cc]ontent)( [^;&|\n]*)")
_SHELL_AROUND_A_COMMAND = re.compile(r"^(?:\S*/)?(?:ba|z|da)?sh -l?c ")
_HOLDS_SECRETS = re.compile(
    r"""(?:^|/) (?:
        \.env[^/]* | [^/]*\.(?:env|pem|key|tfvars) | \.(?:npmrc|netrc|pypirc|pgpass|htpasswd|git-credentials|dev\.vars)
        | id_(?:rsa|ed25519|ecdsa) | \.kube/config | \.docker/config\.json | service[_-]?account[^/]*\.json
        | (?:credentials?|secrets?) (?: (?:\.\w+)? \.(?:json|ya?ml|toml|ini|properties) )?
    )$""",
    re.IGNORECASE | re.VERBOSE,
)
_WRITES_A_FILE = re.compile(r"(?<![=2-])>|\btee |\bsed -i")


def steps_in(item: TranscriptItem, scope: ProjectScope, folder: str) -> Iterator[ArchivedStep]:
    """Their text is still whole, and not yet fit to be stored. `folder` is where the agent was working."""
    if item.kind == "call":
        yield from _steps_of_a_call(item, scope, folder)
    elif item.kind == "unsaid" or (item.kind == "person" and is_a_stop_reply(item.text)):
        for ref in dict.fromkeys([*_SENT_BY_THE_HOOK.findall(item.text), *all_generated_from(item.text)]):
            yield ArchivedStep("shown", ref)
        for ref in dict.fromkeys(_PACKED.findall(item.text) if "# " in item.text else ()):
            yield ArchivedStep("opened", ref)
    elif text := item.text.strip():
        yield ArchivedStep(item.kind, text)


def _steps_of_a_call(item: TranscriptItem, scope: ProjectScope, folder: str) -> Iterator[ArchivedStep]:
    call = ToolCall(item.text, item.arguments)
    files = call.files() if call.kind else []
    folder = text_of(call.arguments, "workdir") or folder
    edits = call.edits(usual_file=files[0] if files else "")

    for edit in edits:
        file = scope.name_of(edit.file, folder)
        new = "\n".join(one.new for one in edit.replacements) if edit.content is None else edit.content
        old = "\n".join(one.old for one in edit.replacements)
        yield ArchivedStep("edit", "", file) if _HOLDS_SECRETS.search(file) else ArchivedStep("edit", new, file, old)
    if edits:
        return
    for file in files:
        yield ArchivedStep("read" if call.kind == "read" else "edit", "", scope.name_of(file, folder))
    command = _SHELL_AROUND_A_COMMAND.sub("", call.command.strip()) if call.kind == "shell" else ""
    if command:
        yield ArchivedStep("command", _without_what_goes_into_a_secret_file(command))

    for text in files if call.kind == "read" else _PRINTING.findall(command):
        for skill, rule_ids in _PAGES.findall(text.replace("\\", "/")):
            for rule_id in (rule_ids or WHOLE_SKILL).split(","):
                yield ArchivedStep("opened", RuleRef.of(skill, rule_id) if skill else rule_id)
    if item.text.endswith("read_rule") and (ref := text_of(call.arguments, "ref")):
        yield ArchivedStep("opened", ref)


def _without_what_goes_into_a_secret_file(command: str) -> str:
    if _WRITES_A_FILE.search(command):
        for word in re.split(r"""[\s>"';]+""", command):
            if re.search("[./]", word) and _HOLDS_SECRETS.search(word[-limits.COMMAND_CHARS :]):
                return f"{REDACTED} > {word}"
    return command


def fit_to_store(step: ArchivedStep) -> ArchivedStep:
    """Without secrets, and no longer than the limits."""
    most = limits.COMMAND_CHARS if step.kind not in ("person", "agent", "edit") else limits.STEP_CHARS
    return step._replace(
        text=_fit(step.text, most), old=_fit(step.old, most), file=_fit(step.file, limits.COMMAND_CHARS)
    )


def _fit(text: str, most_chars: int) -> str:
    if len(text) > most_chars:
        # Half a key would not be recognised, so the word in which the cut falls goes too.
        kept = text[:most_chars]
        last_word = re.match(r"[!-~]{0,4000}", kept[::-1])
        text = kept.removesuffix(last_word[0][::-1] if last_word else "") + CUT
    return text and redacted(text.encode(errors="replace").decode().replace("\0", " "))
