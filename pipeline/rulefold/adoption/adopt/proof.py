"""Before anything is written: the proof that a plan deletes and rewords nothing."""

from rulefold.adoption.adopt.rewriting import frames_to_take
from rulefold.adoption.adopt.weighing import WeighedPlan
from rulefold.adoption.planning.instructions import Instructions
from rulefold.adoption.planning.items import PlanItem
from rulefold.base.diagnostics import Report
from rulefold.base.settings import Settings
from rulefold.base.text import decode
from rulefold.files.sources import is_markdown
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.lossless import check_page
from rulefold.model.document import Block, Document
from rulefold.reports.audit.trees import Tree, audit_trees


def prove_nothing_lost(weighed: WeighedPlan, instructions: Instructions, settings: Settings) -> None:
    """Raises RulefoldError unless every item stands where the plan says, and the audit finds no loss."""
    report = Report()
    places = {item.number: move.topic.file for move in weighed.moves for item in move.items}
    changed = {path: file for path, file in instructions.files.items() if path in weighed.files}
    for path, file in changed.items():
        import_lines = {mention.line for mention, _ in file.imports}
        by_place: dict[str, list[PlanItem]] = {}
        for item in instructions.items:
            spans = [item.lines, *(frame.lines for frame in item.frames)]
            if item.file == path and all(map(import_lines.isdisjoint, spans)):  # the others may lose an `@`
                by_place.setdefault(places.get(item.number, path), []).append(item)
        for place, items in by_place.items():
            _check_in_order(file.document, items, decode(weighed.files[place], place), place, report)

    old = Tree("", {_as_markdown(path): file.data for path, file in changed.items()})
    new = Tree("", {_as_markdown(path): content for path, content in weighed.files.items()})
    report.extend(finding.diagnostic() for finding in audit_trees(old, new, settings) if finding.is_loss)
    report.raise_errors()


def _check_in_order(source: Document, items: list[PlanItem], text: str, place: str, report: Report) -> None:
    page = "\n".join(parse_document(text, place, source.at).lines)
    frames = frames_to_take(items, source)
    spans = sorted({*(item.lines for item in items), *(frame.lines for frame in frames)}, key=lambda lines: lines.start)
    blocks = [Block("paragraph", lines.start, lines.stop, text="", root=lines.start) for lines in spans]
    check_page(source, blocks, page, place, report)


def _as_markdown(path: str) -> str:
    """The audit reads only Markdown, and an entry file need not have that ending."""
    return path if is_markdown(path) else f"{path}.md"
