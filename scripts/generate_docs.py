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
_LAYERS = {
    "handbooks": "everything; read on request",
    "full rules": "read when selected and of high impact",
    "contracts": "the rule without examples; read when selected",
    "indexes": "a line for each rule; always scanned",
    "routers": "how to select; always read",
}


def commands(context: click.Context) -> Iterator[click.Context]:
    yield context
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            yield from commands(click.Context(group.get_command(context, name), context, name))


def cli_reference() -> str:
    top = click.Context(cli, info_name="rulefold", terminal_width=100, **cli.context_settings)
    sections = (f"## {context.command_path}\n\n```text\n{context.get_help()}\n```\n" for context in commands(top))
    return "\n".join(["# Command reference\n\nGenerated from `--help` by `make docs`.\n", *sections])


def layers_picture() -> str:
    report = json.loads((ROOT / "measurements/report.json").read_bytes())
    tokens = {size["layer"]: size["tokens"] for size in report["layers"]}
    bars = [(name, tokens[name], note, "#8a94a0") for name, note in _LAYERS.items()]
    bars.append(("one task", report["summary"]["medianTokens"], "what the median task reads", "#2f81f7"))
    rows = []
    for number, (name, size, note, colour) in enumerate(bars):
        y, width = 44 + number * 30 + 10 * (name == "one task"), round(250 * size / tokens["handbooks"])
        rows.append(
            f'<text x="12" y="{y + 14}">{name}</text><rect x="100" y="{y}" width="{width}" height="20" '
            f'fill="{colour}"/>'
            f'<text x="{108 + width}" y="{y + 14}"><tspan font-weight="bold">{size:,.0f}</tspan> {note}</text>\n'
        )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="720" height="240" font-family="sans-serif" font-size="14">\n'
        '<rect width="720" height="240" rx="6" fill="#f6f8fa"/>\n'
        f'<text x="12" y="26" font-weight="bold">Tokens in each layer of the example handbooks</text>\n'
        f"{''.join(rows)}</svg>\n"
    )


def generated() -> dict[str, bytes]:
    schemas = {f"schemas/{name}.json": dump_json(schema(name)) for name in NAMES}
    return schemas | {"docs/cli.md": cli_reference().encode(), "docs/layers.svg": layers_picture().encode()}


if __name__ == "__main__":
    for path, data in generated().items():
        (ROOT / path).parent.mkdir(exist_ok=True)
        (ROOT / path).write_bytes(data)
