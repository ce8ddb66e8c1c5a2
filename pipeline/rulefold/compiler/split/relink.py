"""In-page links become links between rule files, and link definitions follow the text that uses them."""

import posixpath
import re
from collections import Counter
from collections.abc import Container, Sequence
from urllib.parse import unquote

from rulefold.base.text import encode_link, is_external, one_line, slug
from rulefold.compiler.split.shape import Part
from rulefold.markdown.titles import anchors_in, github_anchor
from rulefold.model.document import Block, Document, Link


class Relinker:
    def __init__(
        self,
        document: Document,
        parts: Sequence[Part],
        held: Sequence[list[Block]],
        file_names: dict[Part, str],
        beside: Container[str],
        is_generated: bool,
    ) -> None:
        self.beside = beside
        # The build left a link that it could not follow as it stood in the rule file.
        self._outward = re.compile(r"\.\./[^/.]+/[A-Z_]+\.md$" if is_generated else r"\.\./")
        self.linked_files: set[str] = set()
        self._by_title = {slug(part.title): name for part, name in file_names.items()}
        self._by_anchor: dict[str, str] = {}
        seen: Counter[str] = Counter()
        for part, blocks in zip(parts, held, strict=True):
            home = encode_link(file_names[part]) if part in file_names else "../HANDBOOK.md"
            for block in blocks:
                is_opening = block.start <= part.body - (not part.indent)
                names = [] if block.kind == "code" else anchors_in(block.text)
                if block.kind == "heading":
                    name = github_anchor(block.text)
                    names.append(f"{name}-{seen[name]}" if seen[name] else name)
                    seen[name] += 1
                for name in names:
                    fragment = name if not is_opening else "" if part in file_names else github_anchor(part.title)
                    self._by_anchor.setdefault(name.lower(), f"{home}#{fragment}" if fragment else home)

        self.lines = list(document.lines)
        for link in reversed(document.links):
            line = self.lines[link.line]
            if not link.wiki and (address := self._address(link, line)):
                self.lines[link.line] = line[: link.start] + address + line[link.end :]
        self.definitions: dict[str, Block] = {}
        for block in document.blocks:
            if block.kind == "definition" and not block.nested and not block.text.lstrip().startswith("[^"):
                self.definitions.setdefault(_label(block.text.partition("]:")[0].strip()[1:]), block)

    def definitions_for(self, text: str) -> list[Block]:
        labels = dict.fromkeys(_label(label) for label in re.findall(r"\[([^\[\]]+)\](?![(:])", text))
        return [self.definitions[label] for label in labels if label in self.definitions]

    def _address(self, link: Link, line: str) -> str | None:
        path, _, fragment = link.destination.partition("#")
        if is_external(path):
            return None
        if not path:
            return self._by_anchor.get(unquote(fragment).lower())
        file = posixpath.normpath(unquote(path))
        if file in self.beside:
            self.linked_files.add(file)
        if file in self.beside or self._outward.match(file):
            return "../" + link.destination.removeprefix("./")  # rule files lie one folder down
        # Handbooks that were pasted together keep links to files that are now headings.
        text = line[: link.start].rstrip("]( ").rpartition("[")[2]
        return self._by_title.get(slug(text)) if file.endswith(".md") else None


def _label(text: str) -> str:
    return one_line(text).casefold()
