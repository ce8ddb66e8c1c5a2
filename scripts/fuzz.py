"""Feed our own parsers mutated input. A clear refusal is fine; any other exception, or a lost block, is a fault.

usage: fuzz.py [SECONDS [TARGET...]]
"""

import json
import random
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rulefold.agents.sync.hook_table import rule_set_of
from rulefold.agents.sync.pages import moved_page
from rulefold.base.diagnostics import Position, RulefoldError
from rulefold.base.settings import Settings
from rulefold.compiler.compile import compile_skills
from rulefold.files.json_edit import JsonText
from rulefold.files.sources import SkillFolder
from rulefold.hooks.events import read_event
from rulefold.project.builds import compile_project
from rulefold.reports.audit.trees import Tree, audit_trees
from rulefold.selection.library import Library
from rulefold.selection.receipts import parse_receipt
from rulefold.selection.verify import verify

ROOT = Path(__file__).parent.parent
PIECES = [
    *"\n\n\n\t #*_`~>|-[](){}<>:,;'\"\\!&@$?.=+/\0\r\x0c\x85\xa0\u2028\ufeff한字²٣",
    *("```", "~~~", "---\n", "\n\n", "\n- ", "\n> ", "\n    ", "\n## ", "\n### ", "\n1. ", "\n===\n", "[[a]]", "](#a)"),
    *("<!-- keep -->", "<!-- example -->", "**Bad:**", "<table>", "</table>", '<a name="a">', "[a]: b", "&a ", "*a"),
    *("null", "true", "[]", "{}", "0", "9" * 30, "R1-R3", "\\ud800", "not ", "unless ", " 10 ms", "```yaml rule\n"),
]
HEADER = """title: A title
impact: HIGH
tags: [a, "b, c"]
appliesWhen: >-
  Some text: more.
paths: "*.{ts,js}", src/[a-z]*/**
load: {default: lazy, codex: always}
agents: claude, codex
intent: review
route: {target: a}
guard:
  - command: 'a+(b|c)[x-z]{1,2}'
    tool: Bash
    deny: Ask.
    matches: [abx]
    passes: b
"""
BODIES = [file.read_text("utf-8").split("---\n", 2)[2] for file in sorted(ROOT.glob("skills/*/rules/[!_]*.md"))]
HANDBOOKS = [
    (ROOT / "build/audit/HANDBOOK.md").read_text("utf-8"),
    "# T\n\n## Contents\n\n- [A](#a)\n\n## A\n\n### One\n\n"
    + BODIES[0]
    + "\n### Two\n\nSee [it](#one), [r].\n\n[r]: x\n",
    "# T\n\n## A\n\n"
    + "".join(f'<a name="a{n}"></a>\n- [1.{n}](#a{n}) Do {n}.\n\n  ```js\n  // bad\n  ```\n\n' for n in range(4)),
]
BUILD = compile_project(Settings(skills=str(ROOT / "skills")))
RECEIPT = {
    "format": 1,
    "skills": {
        "audit": {
            "digest": BUILD.catalog.skills["audit"].digest,
            "selected": ["A1", "cite-evidence"],
            "notApplicable": [{"rules": ["A2", "A4-A5"], "reason": "no"}],
            "verdicts": {"A1": {"verdict": "PASS", "evidence": "a"}},
        }
    },
}


def build(path: str, text: str) -> None:
    try:
        built = compile_skills([SkillFolder("a", "a", {path: text.encode()})], Settings())
    except RulefoldError as error:
        assert all(found.code != "lost-block" for found in error.diagnostics), error
        return
    rule_set_of(built)
    for entry in built.catalog:
        moved_page(built, entry, "home", "AGENTS.md", 2)


def edit_settings(text: str) -> None:
    edited = JsonText(text, Position(""))
    depth = edited.existing_depth(["hooks", "a"])
    edited.add(["hooks", "a"], {"ours": 1}, is_item=True)
    edited.remove(["hooks", "a"], {"ours": 1}, is_item=True, kept_depth=depth)
    assert edited.text == text


TARGETS: dict[str, tuple[list[str], Callable[[str], object]]] = {
    "frontmatter": ([HEADER], lambda text: build("rules/a.md", f"---\n{text}\n---\nText.")),
    "examples": (BODIES, lambda text: build("rules/a.md", text)),
    "split": (HANDBOOKS, lambda text: build("HANDBOOK.md", text)),
    "audit": (
        BODIES[:9],
        lambda text: audit_trees(Tree("a", {"": text.encode()}), Tree("b", {"": mutated(text).encode()}), Settings()),
    ),
    "receipts": (
        [json.dumps(RECEIPT)],
        lambda text: verify(Library(BUILD.catalog, BUILD.files.get), parse_receipt(text.encode(), "r")),
    ),
    "patches": (
        ["*** Begin Patch\n*** Update File: a b.py\n*** Move to: c\n@@\n+x\n*** Delete File: d\n*** End Patch\n"],
        lambda text: read_event(
            "codex", {"hook_event_name": "PreToolUse", "tool_name": "apply_patch", "tool_input": {"command": text}}
        ),
    ),
    "settings": (['{"hooks": {"a": [1, {"b": null}], /* c */ "d": []}, // e\n "f": "g",}'], edit_settings),
}


def mutated(text: str) -> str:
    """The text after a few random edits. Each puts a piece of syntax, nothing, or a copy in the place of some text."""
    for _ in range(random.choice([1, 1, 2, 4, 8])):
        line_starts = [0, *(index + 1 for index, char in enumerate(text) if char == "\n")]
        start = random.choice([random.randrange(len(text) + 1), random.choice(line_starts)])
        end = start + random.choice([0, 0, 1, 5, 30])
        copied_from = random.choice(line_starts)
        copy = text[copied_from : copied_from + random.randrange(80)]
        text = text[:start] + random.choice([random.choice(PIECES), random.choice(PIECES), "", copy]) + text[end:]
    return text


def fuzz(name: str, seconds: float) -> bool:
    """Run one target, and print each place where it fails once. True when it never fails."""
    seeds, target = TARGETS[name]
    deadline = time.monotonic() + seconds
    faults = set()
    runs = 0
    while time.monotonic() < deadline:
        text = mutated(random.choice(seeds))
        runs += 1
        try:
            with suppress(RulefoldError):
                target(text)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{frame.filename}:{frame.lineno}"
            if place not in faults:
                faults.add(place)
                print(f"{name} at {place}: {error!r}\n  {shrunk(text, target)!r}", flush=True)
    print(f"{name}: {runs:,} inputs", flush=True)
    return not faults


def main() -> None:
    seconds = float(sys.argv[1]) if sys.argv[1:] else 120
    passed = [fuzz(name, seconds) for name in sys.argv[2:] or TARGETS]
    sys.exit(0 if all(passed) else 1)


def shrunk(text: str, target: Callable[[str], object]) -> str:
    """A shorter text on which the target still fails."""
    for size in (256, 64, 16, 4, 1, 1):
        for start in range(len(text), -size, -size):
            shorter = text[: max(start, 0)] + text[start + size :]
            try:
                with suppress(RulefoldError):
                    target(shorter)
            except Exception:
                text = shorter
    return text


if __name__ == "__main__":
    main()
