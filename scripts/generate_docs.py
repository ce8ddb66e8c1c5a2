"""Write the parts of the manual that are generated. A test fails when one is out of date."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from rulefold.base.formats import dump_json
from rulefold.cli import cli
from rulefold.cli.commands.schema import NAMES
from rulefold.reports.schemas import schema

ROOT = Path(__file__).parent.parent

_LAYER_NOTES = {
    "handbooks": "everything; read on request",
    "full rules": "read when selected and of high impact",
    "contracts": "the rule without examples; read when selected",
    "indexes": "a line for each rule; always scanned",
    "routers": "how to select; always read",
}
_LAYER_COLOUR = "#8a94a0"
_TASK_COLOUR = "#2f81f7"
# In pixels.
_FIRST_BAR_TOP = 44
_ROW_HEIGHT = 30
_GAP_ABOVE_TASK = 10
_BARS_LEFT = 100
_HANDBOOKS_WIDTH = 250
_GAP_AFTER_BAR = 8
_TEXT_BASELINE = 14


def commands(context: click.Context) -> Iterator[click.Context]:
    """A command, and then every command below it."""
    yield context
    group = context.command
    if isinstance(group, click.Group):
        for name in group.list_commands(context):
            yield from commands(click.Context(group.get_command(context, name), parent=context, info_name=name))


def cli_reference() -> str:
    """The help of every command, as one page."""
    top = click.Context(cli, info_name="rulefold", terminal_width=100, **cli.context_settings)
    sections = ["# Command reference\n\nGenerated from `--help` by `make docs`.\n"]
    for context in commands(top):
        sections.append(f"## {context.command_path}\n\n```text\n{context.get_help()}\n```\n")
    return "\n".join(sections)


def layers_picture() -> str:
    """A bar chart of the shipped handbooks' layers and of the median task, from the last `make measure`."""
    report = json.loads((ROOT / "measurements/report.json").read_bytes())
    tokens = {size["layer"]: size["tokens"] for size in report["layers"]}

    def bar(top: int, name: str, size: float, note: str, colour: str) -> str:
        width = round(_HANDBOOKS_WIDTH * size / tokens["handbooks"])
        baseline = top + _TEXT_BASELINE
        return (
            f'<text x="12" y="{baseline}">{name}</text>'
            f'<rect x="{_BARS_LEFT}" y="{top}" width="{width}" height="20" fill="{colour}"/>'
            f'<text x="{_BARS_LEFT + width + _GAP_AFTER_BAR}" y="{baseline}">'
            f'<tspan font-weight="bold">{size:,.0f}</tspan> {note}</text>\n'
        )

    bars = []
    top = _FIRST_BAR_TOP
    for layer, note in _LAYER_NOTES.items():
        bars.append(bar(top, layer, tokens[layer], note, _LAYER_COLOUR))
        top += _ROW_HEIGHT
    median_task = report["summary"]["medianTokens"]
    bars.append(bar(top + _GAP_ABOVE_TASK, "one task", median_task, "what the median task reads", _TASK_COLOUR))
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="720" height="240" font-family="sans-serif" font-size="14">\n'
        '<rect width="720" height="240" rx="6" fill="#f6f8fa"/>\n'
        '<text x="12" y="26" font-weight="bold">Tokens in each layer of the example handbooks</text>\n'
        f"{''.join(bars)}</svg>\n"
    )


def generated() -> dict[str, bytes]:
    """Each generated file, by its path in the repository."""
    files = {f"schemas/{name}.json": dump_json(schema(name)) for name in NAMES}
    files["docs/cli.md"] = cli_reference().encode()
    files["docs/layers.svg"] = layers_picture().encode()
    return files


if __name__ == "__main__":
    for path, data in generated().items():
        (ROOT / path).parent.mkdir(exist_ok=True)
        (ROOT / path).write_bytes(data)
