"""The files for the text that is in no rule: the sections' notes, the introduction and the closing matter."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile

from rulefold.base.diagnostics import Position
from rulefold.compiler.split.excerpts import Excerpter
from rulefold.compiler.split.rule_files import SplitRule
from rulefold.compiler.split.shape import Part


def background_files(excerpter: Excerpter, rules: Iterable[SplitRule]) -> dict[str, tuple[str, Position]]:
    """The text of each such file that is not empty, and its place in the handbook, by path."""
    parts = list(excerpter.parts)
    introduction = list(takewhile(lambda part: part.kind == "matter", parts))
    closing = [part for part in parts[len(introduction) :] if part.kind == "matter"]
    excerpts = {part: excerpter.excerpt(part, part.body) for part in parts if part.kind == "section"}
    excerpts |= {part: excerpter.excerpt(part, part.start) for part in (*introduction, *closing)}
    texts = {part: excerpt.text for part, excerpt in excerpts.items()}

    # A link definition that no text uses would be lost, so it goes to the very end.
    used = {definition for rule in rules for definition in rule.definitions}
    used.update(definition for excerpt in excerpts.values() for definition in excerpt.definitions)
    unused = [excerpter.text_of(block) for block in excerpter.definitions.values() if block not in used]

    # Notes on rules that stand under no heading have no entry in `_sections.md` to go to.
    introduction += [part for part in parts if part.kind == "section" and not part.section]

    top = excerpter.document.position(0)
    closing_at = excerpter.document.position(closing[0].start) if closing else top
    files = {
        "rules/_sections.md": (_page(_section_entries(parts, texts)), top),
        "rules/_introduction.md": (_page(texts[part] for part in introduction), top),
        "rules/_closing.md": (_page([*(texts[part] for part in closing), *unused]), closing_at),
    }
    return {path: (text, at) for path, (text, at) in files.items() if text}


def _section_entries(parts: Sequence[Part], texts: Mapping[Part, str]) -> list[str]:
    """For each section that has a title, its heading and notes as `_sections.md` holds them."""
    notes: dict[str, list[str]] = {part.section: [] for part in parts if part.kind != "matter"}
    for part in parts:
        if part.kind == "section":
            notes[part.section].append(texts[part].strip("\n"))

    entries = []
    for number, (title, paragraphs) in enumerate(notes.items(), 1):
        if not title:
            continue
        heading = f"## {number}. {title}"
        if "(" in title:  # without a prefix of its own, the parenthesis would be read as one
            heading += f"\n**Prefix:** section-{number}"
        entries.append("\n\n".join([heading, *paragraphs]))
    return entries


def _page(texts: Iterable[str]) -> str:
    """The texts with a blank line between them. It is empty when they are all blank."""
    page = "\n\n".join(text.strip("\n") for text in texts if text.strip())
    return f"{page}\n" if page else ""
