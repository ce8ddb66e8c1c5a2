"""Audit one set of files against another."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rulefold.base.diagnostics import Position, Report
from rulefold.base.settings import Settings
from rulefold.base.text import decode
from rulefold.files.marked_blocks import find_block
from rulefold.files.sources import is_markdown
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.frontmatter import split_frontmatter, with_usual_keys
from rulefold.model.fields import Fields
from rulefold.model.keys import RULE_SPELLINGS
from rulefold.model.layout import rule_id_of
from rulefold.reports.audit.align import Alignment, Pairing, Stretch, align
from rulefold.reports.audit.clauses import Reading
from rulefold.reports.audit.compare import Loss, losses, name_the_loss
from rulefold.reports.audit.cues import Cues
from rulefold.reports.audit.findings import REWRITTEN, Finding, finding
from rulefold.reports.audit.rewrites import is_plain_edit, is_rewrite, rewrite_losses
from rulefold.reports.audit.routing import weakened_routing
from rulefold.reports.audit.statements import Statement, read_statements


@dataclass(frozen=True)
class Tree:
    location: str
    """How messages name the folder, or the one file, whose path is then empty."""
    files: Mapping[str, bytes]

    def at(self, path: str) -> Position:
        return Position("/".join(filter(None, [self.location, path])))


def audit_trees(old: Tree, new: Tree, settings: Settings) -> list[Finding]:
    cues = Cues(settings.audit.cues)
    untouched = {path for path, data in old.files.items() if new.files.get(path) == data}
    report = Report()
    (old_fields, before), (new_fields, after) = (_read(tree, untouched, settings, report) for tree in (old, new))
    report.raise_errors()

    found = list(_Judge(before, align(before, after, cues), new, cues).findings())
    renamed = {_name(path): fields for path, fields in new_fields.items() if path not in old_fields}
    for path, fields in old_fields.items():
        if now := new_fields.get(path) or renamed.get(_name(path)):
            with report.collecting():
                found += weakened_routing(fields, now)
    report.raise_errors()
    return sorted(dict.fromkeys(found), key=lambda item: (item.old.file, item.old.line))


def _name(path: str) -> tuple[str, str]:
    return path.rpartition("/")[0].partition("/")[0], rule_id_of(path)


def _read(
    tree: Tree, untouched: set[str], settings: Settings, report: Report
) -> tuple[dict[str, Fields], list[Statement]]:
    fields, statements = {}, []
    for path, data in tree.files.items():
        if path not in untouched and (not path or is_markdown(path)):
            with report.collecting():
                written, body, at = split_frontmatter(_hand_written(data, tree.at(path)), tree.at(path))
                fields[path] = with_usual_keys(
                    written, RULE_SPELLINGS, Report()
                )  # misspelt keys are the build's to report
                statements += read_statements(fields[path], parse_document(body, path, at), settings.examples)
    return fields, statements


def _hand_written(data: bytes, at: Position) -> str:
    """The block that `sync` keeps in an entry file is blanked, so that lines keep their numbers."""
    before, block, after = find_block(decode(data, at.file).encode(), at)
    return before + "\n" * block.count("\n") + after


class _Judge:
    def __init__(self, old: Sequence[Statement], alignment: Alignment, new: Tree, cues: Cues) -> None:
        self.old, self.alignment, self.new, self.cues = old, alignment, new, cues
        self.successor = alignment.same | {p.old.statement: p.new[0].statement for p in alignment.changed if p.new}
        rewrites = {reading: stretch for stretch in filter(is_rewrite, alignment.stretches) for reading in stretch.old}
        self.rewritten = {
            p.old: rewrites[p.old] for p in alignment.changed if p.old in rewrites and not is_plain_edit(p)
        }
        self.edited = [pairing for pairing in alignment.changed if pairing.old not in self.rewritten]
        self.successor = {old.statement: s.new[0].statement for old, s in self.rewritten.items()} | self.successor
        self.gone = {p.old.statement: p.old for p in self.edited if not p.new and self._matters(p.old)}
        self.previous = {second: first for first, second in pairwise(old) if first.path == second.path}
        self.place: dict[Statement, Position] = {}
        """Where in the new text each old statement would stand."""
        for statement in old:
            earlier = self.place[self.previous[statement]] if statement in self.previous else new.at(statement.path)
            self.place[statement] = self.successor[statement].at if statement in self.successor else earlier

    def findings(self) -> Iterator[Finding]:
        yield from self._lost_rules()
        for statement, reading in self.gone.items():
            yield finding(*self._loss(reading), (statement.at, statement.text), (self.place[statement], ""))
        for was, now in self.alignment.same.items():
            if {was.verdict, now.verdict} == {"bad", "good"}:
                yield finding("flipped", f"a {was.verdict} example is now given as {now.verdict}", *_sides(was, [now]))
        for stretch in dict.fromkeys(self.rewritten.values()):
            yield from self._rewrite(stretch)
        for pairing in self.edited:
            # One finding for each kind is enough to make someone read the pair.
            for kind, message in dict(reversed(self._losses(pairing))).items():
                yield finding(kind, message, *_sides(pairing.old.statement, [new.statement for new in pairing.new]))

    def _rewrite(self, stretch: Stretch) -> list[Finding]:
        olds, new = [old for old in stretch.old if old in self.rewritten], [new.statement for new in stretch.new]
        found = [
            finding(kind, message, *_sides(old.statement, new))
            for old in olds
            for kind, message in dict(rewrite_losses(old, stretch)).items()
        ]
        before = olds[0].statement.at, " ".join(old.statement.text for old in olds)
        return found or [
            finding(REWRITTEN, "this was said in other words; compare the two", before, _sides(new[0], new)[1])
        ]

    @staticmethod
    def _losses(pairing: Pairing) -> list[Loss]:
        kind = pairing.old.statement.kind
        if not pairing.new or kind == "example":
            return []
        if kind == "code":
            is_kept = "".join(pairing.old.text.split()) in "".join(pairing.new[0].text.split())
            return [] if is_kept else [Loss("changed-code", "code that is part of the rule changed")]
        return list(losses(pairing))

    @staticmethod
    def _matters(old: Reading) -> bool:
        """Examples may go, and so may a plain heading or a lead-in such as "For instance:"."""
        is_cued = any(old.cues(kind) for kind in ("negation", "exception"))
        if old.statement.kind == "heading":
            return is_cued and len(old.terms) < 2  # such as "When not to use", without which its list flips
        is_caption = old.statement.text.rstrip("*_").endswith(":") and len(old.terms) < 3
        return old.statement.kind != "example" and (is_cued or (bool(old.terms) and not is_caption))

    def _lost_rules(self) -> Iterator[Finding]:
        """A file or a heading with nothing left of it is one finding."""
        for width in (1, 2):
            groups: dict[tuple[str, ...], list[Statement]] = defaultdict(list)
            for statement in self.old:
                groups[(statement.path, statement.topic)[:width]].append(statement)
            for held in groups.values():
                lost = [statement for statement in held if statement in self.gone]
                kept = [statement for statement in held if statement in self.successor]
                is_deleted = width == 1 and held[0].path not in self.new.files and len(lost) > len(kept)
                if lost and (is_deleted or (not kept and held[0].kind == "heading")):
                    text = " ".join([f"{held[0].text}:"] * (held[0] not in lost) + [item.text for item in lost])
                    yield finding("lost-rule", "a whole rule is gone", (held[0].at, text), (self.place[held[0]], ""))
                    for statement in lost:
                        del self.gone[statement]

    def _loss(self, old: Reading) -> Loss:
        if old.statement.kind == "code":
            return Loss("changed-code", "code that is part of the rule is gone")
        before = self.previous.get(old.statement)
        kept = Reading(before, self.cues).clauses if before in self.successor and before.kind == "sentence" else []
        is_paired = any(old.cues_in(old.clauses[0], kind) for kind in ("contrast", "alternative"))
        loss = name_the_loss(old, old.clauses, kept)
        if loss.kind == "lost-exception" or (kept and (is_paired or loss.kind == "lost-alternative")):
            return loss
        return Loss("lost-sentence", "a sentence is gone")


def _sides(old: Statement, new: Sequence[Statement]) -> tuple[tuple[Position, str], tuple[Position, str]]:
    ordered = sorted(new, key=lambda statement: statement.at)
    return (old.at, old.text), (ordered[0].at, " ".join(statement.text for statement in ordered))
