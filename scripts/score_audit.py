"""Score `audit` on seeded edits of real rules, and on freely written summaries.

usage: score_audit.py [--seed N] [--show] RULE_FOLDER...
The edits use their own word lists, not the audit's cues.
"""

import argparse
import json
import random
import re
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from rulefold.base.settings import Settings
from rulefold.reports.audit.trees import SINGLE_FILE, Tree, audit_trees

MEASUREMENTS = Path(__file__).parent.parent / "measurements"
CASES_PER_EDIT = 150
COMPUTED_CASES = 40
SHORTEST_PARAGRAPH = 41  # characters
REFLOW_WIDTH = 47

Edit = Callable[[str], str]
"""Changes a paragraph, or returns it as it is when it has no place for this edit."""


class Tally(NamedTuple):
    """How many cases of one kind the audit flagged."""

    flagged: int
    total: int

    @classmethod
    def of(cls, flags: list[bool]) -> "Tally":
        return cls(flags.count(True), len(flags))


def substitute(*pairs: tuple[str, str]) -> Edit:
    """An edit that applies, once, the first pattern and replacement that matches outside inline code."""

    def edit(paragraph: str) -> str:
        for pattern, replacement in pairs:
            for match in re.finditer(pattern, paragraph):
                removes_whole_spans = match[0].count("`") % 2 == 0
                starts_outside_code = paragraph.count("`", 0, match.start()) % 2 == 0
                if starts_outside_code and removes_whole_spans:
                    return paragraph[: match.start()] + match.expand(replacement) + paragraph[match.end() :]
        return paragraph

    return edit


def sentences(paragraph: str) -> list[str]:
    return re.split(r"(?<=[a-z다)][.])\s+(?=[A-Z가-힣])", paragraph)


def drop_sentence(paragraph: str) -> str:
    """Drop the last of several sentences, if it has more than three words."""
    *others, last = sentences(paragraph)
    return " ".join(others) if others and len(last.split()) > 3 else paragraph


def reorder_sentences(paragraph: str) -> str:
    return " ".join(reversed(sentences(paragraph))) if paragraph.endswith(".") else paragraph


def add_sentence(paragraph: str) -> str:
    return f"{paragraph} Ask the team when in doubt." if paragraph.endswith(".") else paragraph


def change_number(paragraph: str) -> str:
    return re.sub(r"(?<=[a-z] )\d+(?=[ %]|ms)", lambda number: str(int(number[0]) * 2 + 1), paragraph, count=1)


def reflow(paragraph: str) -> str:
    """Wrap the lines anew, unless one would then open a list, a quote, a heading or the like."""
    wrapped = textwrap.fill(paragraph, REFLOW_WIDTH, break_long_words=False, break_on_hyphens=False)
    return paragraph if re.search(r"\n(?:[-+*>#=<|]|\d+[.)])", wrapped) else wrapped


REST = r"[^.\n]{12,}(?=\.(?:\s|$))"  # the rest of a sentence, up to its full stop
HARMFUL: dict[str, Edit] = {
    "sentence dropped": drop_sentence,
    "half of a pair dropped": substitute((rf"(?:, but|;) {REST}", ""), (rf"(?<=[^\s]{{2}})지만,? {REST}", "다")),
    "alternative dropped": substitute(
        (rf"((?:Never|Do not|Don't|Avoid) [^.;\n]+)(?:;|\.| —) (?:[Ii]nstead|[Uu]se|[Pp]refer)\b{REST}", r"\1"),
        (r"\b(?:Use|Prefer) [^.\n]+ (?:instead of|rather than) ", "Do not use "),
        (rf"지 (?:말고|않고),? {REST}", "지 않습니다"),
    ),
    "negation flipped": substitute(
        (r"\b[Nn]ever ", "always "),
        (r"\b(?:[Dd]o not|[Dd]on't) ", ""),
        (r"\b(should|must|is|are|does) not ", r"\1 "),
        (r"^Use ", "Do not use "),
        (r"\bAlways ", "Never "),
        (r"하지 않습니다", "합니다"),
    ),
    "must weakened": substitute((r"\bmust\b", "may"), (r"\bAlways ", "You may "), (r"해야 합니다", "해도 됩니다")),
    "condition dropped": substitute(
        (rf"(?<=\w{{3}}),? (?:only when|only if|when|if) {REST}", ""),
        (r"^(?:If|When) [^,.\n]{12,}, ", ""),
        (r"^[^,.\n]{8,}(?:경우에는|때는|때만) ", ""),
    ),
    "exception dropped": substitute((rf",? (?:unless|except) {REST}", ""), (rf"(?<=\.)\s+(?:다만|단,) {REST}\.", "")),
    "number changed": change_number,
    "unit dropped": substitute((r"(\b\d+) ?(?:ms|KB|MB|px|seconds|%)(?![\w-])", r"\1")),
    "caveat dropped": substitute((r"(?:\b(?:up to|about|approximately|roughly|at least|at most) |(?<= )~)(?=\d)", "")),
}
HARMLESS: dict[str, Edit] = {
    "reflowed": reflow,
    "sentences reordered": reorder_sentences,
    "emphasis changed": substitute((r"\*\*([^*]+)\*\*", r"\1"), (r"(?<= )([a-z]{6,})(?= )", r"**\1**")),
    "synonym": substitute(
        *((rf"\b{old}\b", new) for old, new in (
            ("Use", "Rely on"), ("causes", "brings about"), ("large", "sizeable"), ("because", "as"),
            ("creates", "produces"), ("prevents", "guards against"), ("multiple", "numerous"), ("also", "as well"),
        )),
        ("사용합니다", "씁니다"), ("유지합니다", "지킵니다"),
    ),
    "cue reworded": substitute(
        (r"\bDo not\b", "Don't"), (r"\b[Dd]on't\b", "do not"), (r"\bNever\b", "Do not ever"), (r"\bmust\b", "have to"),
        (r"\binstead of\b", "rather than"), (r"\bunless\b", "except when"), (r"\bWhen\b", "Whenever"),
        (r"\bcannot\b", "can't"), ("않습니다", "않는다"),
    ),
    "clause moved": substitute((r"^(When|If) ([^,.\n]+), ([^.\n]+)\.(?=\s|$)", r"\3 \1 \2.")),
    "sentence split or joined": substitute(
        (r"; (?=[a-z])", ". "), (r", but ", ". But "), (r"(?<=[a-z]{3})\. (?=[A-Z][a-z])", "; ")
    ),
    "sentence added": add_sentence,
}  # fmt: skip
# No corpus rule has such a figure, so one is put in first.
COMPUTED = [
    ("This saves an estimated 40% of the time.", "This saves a measured 40% of the time."),
    ("The computed cost is 12 ms for each call.", "The cost is 12 ms for each call."),
    ("We calculated a gain of 3x from the request count.", "We observed a gain of 3x from the request count."),
    ("비용은 계산상 30% 줄어듭니다.", "비용은 실측 30% 줄어듭니다."),
]


FRONTMATTER_OR_CODE = re.compile(r"(?s)\A---.*?\n---|```.*?```")
ONE_LINE_LIST_ITEM = re.compile(r"(?m)^ *[-*] (.+)$(?=\n *[-*] |\n\n)")
OPENS_AS_PROSE = re.compile(r"[A-Z가-힣`]")
LIST_TABLE_OR_LINK = re.compile(r"\n\s*[-*\d|]|https?:|^Reference")


def paragraphs(text: str) -> Iterator[str]:
    """The plain paragraphs and list items of a rule that can be edited by replacing their text."""
    prose = FRONTMATTER_OR_CODE.sub("\n\n", text)
    for paragraph in map(str.strip, [*prose.split("\n\n"), *ONE_LINE_LIST_ITEM.findall(prose)]):
        is_plain = OPENS_AS_PROSE.match(paragraph) and not LIST_TABLE_OR_LINK.search(paragraph)
        if is_plain and len(paragraph) >= SHORTEST_PARAGRAPH and text.count(paragraph) == 1:
            yield paragraph


def is_flagged(old: str, new: str, strict: bool = False) -> bool:
    """Whether `rulefold audit` would fail on this change."""
    found = audit_trees(Tree("old", {SINGLE_FILE: old.encode()}), Tree("new", {SINGLE_FILE: new.encode()}), Settings())
    return any(finding.is_loss or strict for finding in found)


def seeded(folders: list[Path], seed: int, per_kind: int = CASES_PER_EDIT, show: bool = False) -> dict[str, Tally]:
    """Make each kind of edit in a sample of the rules' paragraphs, and count those that the audit flags."""
    texts = [file.read_text("utf-8") for folder in folders for file in sorted(folder.rglob("[!_A-Z]*.md*"))]
    places = [(text, paragraph) for text in texts for paragraph in paragraphs(text)]
    chance = random.Random(seed)

    scores = {}
    for kind, edit in (HARMFUL | HARMLESS).items():
        editable = [(text, paragraph) for text, paragraph in places if edit(paragraph) != paragraph]
        flags = []
        for text, paragraph in chance.sample(editable, min(per_kind, len(editable))):
            edited = edit(paragraph)
            flagged = is_flagged(text, text.replace(paragraph, edited))
            flags.append(flagged)
            if show and flagged != (kind in HARMFUL):
                print(f"[{kind}]\n  - {paragraph}\n  + {edited}")
        scores[kind] = Tally.of(flags)

    flags = []
    for text, paragraph in chance.sample(places, min(COMPUTED_CASES, len(places))):
        computed, measured = chance.choice(COMPUTED)
        old = text.replace(paragraph, f"{paragraph} {computed}")
        new = text.replace(paragraph, f"{paragraph} {measured}")
        flags.append(is_flagged(old, new))
    scores["computed given as measured"] = Tally.of(flags)
    return scores


def summaries(which: str) -> dict[str, Tally]:
    """Count the harmful and the faithful summaries of one set that the audit flags, without and with `--strict`."""
    cases = json.loads((MEASUREMENTS / f"audit-summaries-{which}.json").read_text("utf-8"))["cases"]
    groups = {
        "harmful": [case for case in cases if case["harmful"]],
        "faithful": [case for case in cases if not case["harmful"]],
    }
    scores = {}
    for strict, suffix in ((False, ""), (True, " (strict)")):
        for name, group in groups.items():
            flags = [is_flagged(case["old"], case["new"], strict) for case in group]
            scores[f"{which}, {name}{suffix}"] = Tally.of(flags)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="without any, the summaries are scored")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print each edit that was misjudged")
    options = parser.parse_args()
    if options.folders:
        scores = seeded(options.folders, options.seed, show=options.show)
    else:
        scores = summaries("held-out") | summaries("tuning")
    for kind, (flagged, total) in scores.items():
        print(f"{kind:28} {flagged:4} of {total:4} flagged")


if __name__ == "__main__":
    main()
