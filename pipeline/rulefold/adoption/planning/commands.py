"""The commands that a section is about, such as `make release` under the heading "Releasing"."""

import re

from rulefold.base.words import terms

_MOST_COMMANDS = 3
_SHORTEST_STEM = 5
# A program with up to two plain operands, at the start of a code span or of a line of code.
_COMMAND = re.compile(r"(?m)(?:(?<![^\s(])`|^[ \t]*(?:\$ )?)((?:\./)?[a-z][\w./-]*(?: [a-z][\w:-]*){0,2})(?=[ `]|$)")
_CODE_BLOCK_OR_SPAN = re.compile(r"(?s)```.*?```|`[^`\n]+`")
_PATH = re.compile(r"[\w-]+[./]")


def commands_named_after(heading: str, text: str) -> tuple[str, ...]:
    """Those in the text whose program or first operand shares a word with the heading."""
    stems = {term[:_SHORTEST_STEM] for term in terms(heading) if len(term) >= _SHORTEST_STEM}
    found = []
    for code in _CODE_BLOCK_OR_SPAN.findall(text):
        for command in _COMMAND.findall(code):
            words = command.split()
            is_a_bare_name = len(words) == 1 and not code.startswith("```") and not command.startswith("./")
            if is_a_bare_name or _PATH.match(command):
                continue
            telling = 3 if words[1:2] == ["run"] else 2
            for count, word in enumerate(words[:telling], start=1):
                if any(stem in word for stem in stems):
                    found.append(" ".join(words[:count]))
                    break
    return tuple(dict.fromkeys(found))[:_MOST_COMMANDS]
