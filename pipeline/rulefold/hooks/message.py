"""Rules as one reply: whole ones, those of highest impact first, up to the clients' cap; then pointers."""

from rulefold.base.code.silencing import HOW_TO_SILENCE
from rulefold.base.records import PlainRecord
from rulefold.hooks.table import AgentTable
from rulefold.model.ref import RuleRef

CONTEXT_BYTES = 9_800  # clients cut at 10,000
_CLOSING_LINES_BYTES = 200
_LISTED_VIOLATIONS = 12
_INDEX_ADVICE = "; select each rule that fits, and read its file under contracts/ or rules/"


class ComposedText(PlainRecord):
    """The text of a reply, and what became of each item."""

    text: str
    shown: list[str]
    unreadable: list[str]
    left_out: list[str]
    """Neither shown nor pointed to."""


def compose(table: AgentTable, lead: list[str], keys: list[str]) -> ComposedText:
    """The lead lines, followed by as much of these items as fits."""
    lead_text = "\n".join(lead).encode()[: CONTEXT_BYTES // 2].decode(errors="ignore")
    message = ComposedText(text=lead_text, shown=[], unreadable=[], left_out=[])
    keys = sorted(keys, key=table.rank)
    pointers = {key: f"\n- {_name(table, key)}" for key in keys}

    # Keep room for pointing to every item, but give at least half of it to whole ones.
    room = _room_in(message)
    _add_pages(message, table, keys, max(room - _size("".join(pointers.values())), room // 2))
    _add_pointers(message, {key: line for key, line in pointers.items() if key not in message.shown})
    return message


def violation_lines(violations: list[tuple[str, str, str]]) -> list[str]:
    """For some violations, each given as its place, its rule, and what to do instead."""
    lines = [f"- {place} breaks {rule}. {advice}" for place, rule, advice in violations[:_LISTED_VIOLATIONS]]
    if len(violations) > len(lines):
        lines.append(f"- and {len(violations) - len(lines)} more")
    return [*lines, HOW_TO_SILENCE]


def _add_pages(message: ComposedText, table: AgentTable, keys: list[str], room: int) -> None:
    for key in keys:
        if table.item(key)["tokens"] > room:  # a token is at least a byte, so this page need not be read
            continue
        try:
            page = table.text(key).strip()
        except OSError:  # a denial must not be lost over a missing page
            message.unreadable.append(key)
            continue
        if key in table.topics and page.startswith("---\n"):
            page = page.partition("\n---\n")[2].strip() or page  # its frontmatter says only why it comes
        advice = "" if RuleRef.parse(key) or key in table.topics else _INDEX_ADVICE
        section = f"\n\n[{_name(table, key)}{advice}]\n{page}"
        if _size(section) <= room:
            room -= _size(section)
            message.text += section
            message.shown.append(key)


def _add_pointers(message: ComposedText, pointers: dict[str, str]) -> None:
    if pointers:
        message.text += "\n\nThese apply too; read them:"
    for key, line in pointers.items():
        if message.left_out or _size(line) > _room_in(message):
            message.left_out.append(key)
        else:
            message.text += line
    if message.left_out:
        message.text += f"\n- and {len(message.left_out)} more, in their skill's index"


def _name(table: AgentTable, key: str) -> str:
    """An item, and how to get at it. A topic's key is its path."""
    return key if key in table.topics else f"{key}: {table.pointer(key)}"


def _room_in(message: ComposedText) -> int:
    return CONTEXT_BYTES - _CLOSING_LINES_BYTES - _size(message.text)


def _size(text: str) -> int:
    return len(text.encode())
