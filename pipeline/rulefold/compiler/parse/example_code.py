"""The code of a rule's own examples."""

from typing import NamedTuple

from rulefold.base.diagnostics import Position
from rulefold.base.settings import Examples
from rulefold.markdown.examples import verdicts
from rulefold.model.rule import Rule


class ExampleCode(NamedTuple):
    """One block of code in a rule."""

    verdict: str
    """Either "bad" or "good" under a label such as "Incorrect", and otherwise empty."""
    code: str
    language: str
    """As its fence names it, in lower case."""
    at: Position


def example_code(rule: Rule, examples: Examples) -> list[ExampleCode]:
    body = rule.body
    return [
        ExampleCode(verdict, block.text, block.language.lower(), body.position(block.start))
        for block, verdict in zip(body.blocks, verdicts(body, rule.roles, examples), strict=True)
        if block.kind == "code"
    ]
