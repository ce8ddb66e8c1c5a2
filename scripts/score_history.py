"""Score "needed but not shown", and the candidates for new rules, on labelled conversations.

usage: score_history.py FILE...

Each line of a file is a conversation in the steps of `transcripts.py`. A person's step may say that it `corrects` the
agent, which `rules` cover that, and, where none does, its `theme`. The conversations are written as transcripts of the
three clients in turn, and go through `history import` and `stats` in a temporary home.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

from transcripts import CLIENTS, Conversation, Step, write_transcript

REPOSITORY = Path(__file__).resolve().parents[1]
CORPUS = REPOSITORY.parent / "shared/corpus"


def skills_of(handbook: str) -> Path:
    if not handbook:
        return REPOSITORY / "skills"
    return CORPUS / "reference/skills" if handbook == "reference" else CORPUS / "folders" / handbook


def signals_for(conversations: list[dict[str, Any]], skills: Path) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        home, project = Path(folder, "home"), Path(folder, "project").resolve()
        project.mkdir()
        for agent, labelled in zip(cycle(CLIENTS), conversations):
            write_transcript(home, agent, Conversation(labelled["id"], project, labelled["steps"]))
        for arguments in (["history", "import"], ["stats", "--skills", str(skills)]):
            command = [sys.executable, "-m", "rulefold", *arguments, "--format", "json"]
            environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
            output = subprocess.run(command, cwd=project, env=environment, capture_output=True, check=True).stdout
    return json.loads(output)["history"]


def with_missing_rules(conversation: dict[str, Any]) -> Iterator[tuple[Step, list[str]]]:
    """Each step, with the rules that cover it and had not been delivered."""
    delivered: set[str] = set()
    for step in conversation["steps"]:
        delivered.update(step.get("delivered", ()))
        yield step, [rule for rule in step.get("rules", ()) if rule not in delivered]


def score(conversations: list[dict[str, Any]], skills: Path) -> Counter[str]:
    """A report is right if it names one of the missing rules. One is expected where the best rule is missing."""
    signals = signals_for(conversations, skills)
    counts: Counter[str] = Counter()
    by_place = {}
    conversations_by_theme = defaultdict(set)
    for labelled in conversations:
        times = [time.replace(".000", "") for _, time, _ in Conversation("", Path(), labelled["steps"]).timed()]
        for time, (step, missing) in zip(times, with_missing_rules(labelled), strict=True):
            is_expected = bool(missing) and missing[0] == step["rules"][0]
            by_place[labelled["id"], time] = (step, missing, is_expected, labelled["language"])
            counts[f"expected {labelled['language']}"] += is_expected
            if step.get("theme"):
                conversations_by_theme[step["theme"]].add(labelled["id"])

    for rule in signals["rules"]:
        for passage in rule["corrections"]:
            _step, missing, is_expected, language = by_place[passage["conversation"], passage["time"]]
            counts[f"reported {language}"] += 1
            counts[f"right {language}"] += rule["ref"] in missing
            counts[f"found {language}"] += is_expected and rule["ref"] in missing

    found_themes = set()
    for candidate in signals["candidates"]:
        themes = [by_place[one["conversation"], one["time"]][0].get("theme") for one in candidate["corrections"]]
        theme, times_named = Counter(themes).most_common(1)[0]
        counts["candidates"] += 1
        if theme and times_named > len(themes) / 2:
            counts["right candidates"] += 1
            found_themes.add(theme)
    counts["themes"] = sum(len(names) > 1 for names in conversations_by_theme.values())
    counts["found themes"] = len(found_themes)
    return counts


def score_file(file: Path) -> Counter[str]:
    by_handbook = defaultdict(list)
    for line in file.read_text("utf-8").splitlines():
        conversation = json.loads(line)
        by_handbook[conversation.get("handbook", "")].append(conversation)
    return sum((score(group, skills_of(handbook)) for handbook, group in by_handbook.items()), Counter())


def show(name: str, counts: Counter[str]) -> None:
    print(name)
    for label, languages in (("English", ["en"]), ("Korean", ["ko"]), ("both", ["en", "ko"])):
        right, reported, found, expected = (
            sum(counts[f"{what} {language}"] for language in languages)
            for what in ("right", "reported", "found", "expected")
        )
        print(f"  {label:8} precision {right} of {reported}; recall {found} of {expected}")
    right, found = counts["right candidates"], counts["found themes"]
    print(
        f"  candidates: {right} of {counts['candidates']} right; {found} of {counts['themes']} recurring themes found"
    )


if __name__ == "__main__":
    for name in sys.argv[1:]:
        show(name, score_file(Path(name)))
