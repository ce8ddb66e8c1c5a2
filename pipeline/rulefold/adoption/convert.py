"""Originals as rule files, with identical copies merged."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rulefold.adoption.originals import Original
from rulefold.base.diagnostics import Position
from rulefold.base.formats import dump_json
from rulefold.base.text import one_line
from rulefold.compiler.split.ids import Ids, order_prefix
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.embedding import whole
from rulefold.markdown.frontmatter import split_frontmatter, with_frontmatter
from rulefold.markdown.titles import heading_title
from rulefold.model.document import Block, Document
from rulefold.model.layout import rule_id_of

_OPENING_CHARS = 1_000  # a longer text under the title is a topic of its own
_TOPIC_CHARS = 4_000  # a longer topic is cut again at its subheadings


@dataclass
class _Draft:
    name: str
    title: str
    body: str
    section: str
    is_general: bool
    """An entry file's opening has no topic by which an agent could select it."""
    copies: list[Original] = field(default_factory=list)

    def fields(self, on_demand: bool) -> dict[str, Any]:
        """Copies with different scopes get the widest."""
        is_always_on = any(copy.is_always_on for copy in self.copies)
        paths = [*dict.fromkeys(glob for copy in self.copies for glob in copy.paths)]
        is_freed = on_demand and is_always_on and not self.is_general
        values = {
            "title": self.title,
            "section": self.section * is_freed,
            "appliesWhen": next(filter(None, (copy.description for copy in self.copies)), ""),
            "paths": paths,
            "load": "" if is_freed else "always" if is_always_on else "lazy" if paths else "",
            "readInFull": not is_freed,
            "importedFrom": [*dict.fromkeys(copy.path for copy in self.copies)],
        }
        return {key: value for key, value in values.items() if value}


@dataclass(frozen=True)
class Conversion:
    files: dict[str, bytes]
    """By path in the folder of skills."""
    rules: int
    merged: int


def convert(
    originals: Sequence[Original], installed: Mapping[str, Mapping[str, bytes]], skill: str, on_demand: bool
) -> Conversion:
    files = {f"{name}/{path}": data for name, held in installed.items() for path, data in held.items()}
    recovered = {path: data for path, data in files.items() if re.match(r"[^/]+/rules/\d", path)}
    refs = {f"{path.partition('/')[0]}/{rule_id_of(path)}" for path in recovered}
    known = {_key(split_frontmatter(data.decode(), Position(path))[1]) for path, data in recovered.items()}

    drafts: dict[str, _Draft] = {}
    merged = 0
    for original in originals:
        if original.generated_from in refs or (
            original.generated_from and installed and "/" not in original.generated_from
        ):
            continue  # a projection of what was recovered
        for draft in _drafts(original):
            key = _key(draft.body) or draft.title
            merged += key in known or key in drafts
            if key not in known:
                drafts.setdefault(key, draft).copies.append(original)

    ids = Ids()
    own = [ref.partition("/")[2] for ref in sorted(refs) if ref.startswith(f"{skill}/")]
    for taken in own:
        ids.take(taken, "", is_exact=True)
    for number, draft in enumerate(drafts.values(), len(own) + 1):
        order = order_prefix(number, len(own) + len(drafts))
        text = with_frontmatter(draft.fields(on_demand), f"{draft.body}\n")
        files[f"{skill}/rules/{order}-{ids.take(draft.name, '')}.md"] = text.encode()
    if drafts and skill not in installed:
        about = {"title": "Project rules", "description": "This project's own rules. Use for any work in this project."}
        files[f"{skill}/metadata.json"] = dump_json(about)
    return Conversion(files, len(recovered) + len(drafts), merged)


def _key(body: str) -> str:
    """Copies differ in wrapping, and in the level of their headings."""
    return one_line(re.sub(r"(?m)^#+ ", "# ", body))


def _drafts(original: Original) -> Iterator[_Draft]:
    document = parse_document(original.body, original.path, original.at)
    headings = {block.start: block for block in document.blocks if block.kind == "heading" and not block.nested}
    # A comment above the first heading is no topic.
    opening = next((block.start for block in document.blocks if not block.text.lstrip().startswith("<!--")), 0)
    cuts = _cuts(document, list(headings.values()), len(document.lines)) if original.is_entry else ()
    starts = sorted({opening, *cuts})
    stem = re.sub(r"(?i)(?:\.instructions)?\.(?:md|mdc|txt)$", "", posixpath.basename(original.path)).strip(".")
    above: list[Block] = []
    for start, end in zip(starts, [*starts[1:], len(document.lines)], strict=True):
        heading, following = headings.get(start), headings.get(end)
        # A heading with a link stays in the text, since a title cannot hold one.
        taken = heading.end if heading and "](" not in heading.text else start
        body = whole([*document.lines[: start if start == opening else 0], *document.lines[taken:end]])
        title = (heading and heading_title(heading.text)) or re.sub("[-_]+", " ", stem).capitalize()
        is_parent = bool(heading and following and following.level > heading.level)
        is_opening = original.is_entry and start == opening and (is_parent or not heading)
        above = [block for block in above if heading and block.level < heading.level]
        above += [heading] if heading and is_parent and not is_opening else []
        if body or (heading and len(starts) > 1 and not is_parent):
            section = heading_title(above[0].text) if above else ""
            is_general = is_opening and (not heading or len(body) <= _OPENING_CHARS)
            yield _Draft(title if original.is_entry else stem, title, body, section, is_general)


def _cuts(document: Document, headings: Sequence[Block], end: int) -> Iterator[int]:
    """At the highest level that has several headings; and below that, in a long topic."""
    levels = sorted({block.level for block in headings})
    level = next((level for level in levels if sum(block.level <= level for block in headings) > 1), 0)
    tops = [block for block in headings if block.level <= level]
    for top, stop in zip(tops, [*(block.start for block in tops[1:]), end], strict=False):
        yield top.start
        if sum(map(len, document.lines[top.start : stop])) > _TOPIC_CHARS:
            yield from _cuts(document, [block for block in headings if top.start < block.start < stop], stop)
