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

from rulefold.base.settings import Settings
from rulefold.reports.audit.trees import Tree, audit_trees

MEASUREMENTS = Path(__file__).parent.parent / "measurements"
Edit = Callable[[str], str]


def substitute(*pairs: tuple[str, str]) -> Edit:
    """The first pair that matches outside inline code, applied once."""

    def edit(paragraph: str) -> str:
        for pattern, replacement in pairs:
            for match in re.finditer(pattern, paragraph):
                removes_whole_spans = match[0].count("`") % 2 == 0
                if paragraph.count("`", 0, match.start()) % 2 == 0 and removes_whole_spans:
                    return paragraph[: match.start()] + match.expand(replacement) + paragraph[match.end() :]
        return paragraph

    return edit


def sentences(paragraph: str) -> list[str]:
    return re.split(r"(?<=[a-z다)][.])\s+(?=[A-Z가-힣])", paragraph)


def drop_sentence(paragraph: str) -> str:
    parts = sentences(paragraph)
    return " ".join(parts[:-1]) if len(parts) > 1 and len(parts[-1].split()) > 3 else paragraph


def change_number(paragraph: str) -> str:
    return re.sub(r"(?<=[a-z] )\d+(?=[ %]|ms)", lambda number: str(int(number[0]) * 2 + 1), paragraph, count=1)


def reflow(paragraph: str) -> str:
    wrapped = textwrap.fill(paragraph, 47, break_long_words=False, break_on_hyphens=False)
    return paragraph if re.search(r"\n(?:[-+*>#=<|]|\d+[.)])", wrapped) else wrapped


REST = r"[^.\n]{12,}(?=\.(?:\s|$))"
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
    "sentences reordered": lambda text: " ".join(reversed(sentences(text))) if text[-1] == "." else text,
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
    "sentence added": lambda text: f"{text} Ask the team when in doubt." if text[-1] == "." else text,
}  # fmt: skip
# No corpus rule has such a figure, so one is put in first.
COMPUTED = [
    ("This saves an estimated 40% of the time.", "This saves a measured 40% of the time."),
    ("The computed cost is 12 ms for each call.", "The cost is 12 ms for each call."),
    ("We calculated a gain of 3x from the request count.", "We observed a gain of 3x from the request count."),
    ("비용은 계산상 30% 줄어듭니다.", "비용은 실측 30% 줄어듭니다."),
]


def paragraphs(text: str) -> Iterator[str]:
    prose = re.sub(r"(?s)\A---.*?\n---|```.*?```", "\n\n", text)
    items = re.findall(r"(?m)^ *[-*] (.+)$(?=\n *[-*] |\n\n)", prose)
    for paragraph in map(str.strip, [*prose.split("\n\n"), *items]):
        is_plain = re.match(r"[A-Z가-힣`]", paragraph) and not re.search(r"\n\s*[-*\d|]|https?:|^Reference", paragraph)
        if is_plain and len(paragraph) > 40 and text.count(paragraph) == 1:
            yield paragraph


def is_flagged(old: str, new: str, strict: bool = False) -> bool:
    found = audit_trees(Tree("old", {"": old.encode()}), Tree("new", {"": new.encode()}), Settings())
    return any(one.is_loss or strict for one in found)


def seeded(folders: list[Path], seed: int, per_kind: int = 150, show: bool = False) -> dict[str, tuple[int, int]]:
    """For each kind of edit: how many were flagged, of how many."""
    texts = [file.read_text("utf-8") for folder in folders for file in sorted(folder.rglob("[!_A-Z]*.md*"))]
    places = [(text, paragraph) for text in texts for paragraph in paragraphs(text)]
    chance = random.Random(seed)
    scores = {}
    for kind, edit in (HARMFUL | HARMLESS).items():
        cases = [(text, old, new) for text, old in places if (new := edit(old)) != old]
        cases = chance.sample(cases, min(per_kind, len(cases)))
        flags = [is_flagged(text, text.replace(old, new)) for text, old, new in cases]
        scores[kind] = (sum(flags), len(flags))
        for (_, old, new), flag in zip(cases, flags, strict=True):
            if show and flag != (kind in HARMFUL):
                print(f"[{kind}]\n  - {old}\n  + {new}")
    flags = [
        is_flagged(*(text.replace(paragraph, f"{paragraph} {figure}") for figure in chance.choice(COMPUTED)))
        for text, paragraph in chance.sample(places, min(40, len(places)))
    ]
    return scores | {"computed given as measured": (sum(flags), len(flags))}


def summaries(which: str) -> dict[str, tuple[int, int]]:
    cases = json.loads((MEASUREMENTS / f"audit-summaries-{which}.json").read_text("utf-8"))["cases"]
    flags = {
        f"{which}, {name}{' (strict)' * strict}": [
            is_flagged(c["old"], c["new"], strict) for c in cases if c["harmful"] == label
        ]
        for strict in (False, True)
        for name, label in (("harmful", True), ("faithful", False))
    }
    return {name: (sum(held), len(held)) for name, held in flags.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="without any, the summaries are scored")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print each edit that was misjudged")
    options = parser.parse_args()
    scores = (
        seeded(options.folders, options.seed, show=options.show)
        if options.folders
        else summaries("held-out") | summaries("tuning")
    )
    for kind, (flagged, total) in scores.items():
        print(f"{kind:28} {flagged:4} of {total:4} flagged")


if __name__ == "__main__":
    main()
