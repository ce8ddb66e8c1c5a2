"""Seeded handbooks of any size, with rules about as long as real ones, for tests and benchmarks."""

import random
from pathlib import Path

_NOUNS = "cache query route socket buffer schema token worker index stream session record layout timer queue".split()  # noqa: SIM905
_VERBS = "adding changing moving reading writing closing sharing retrying logging parsing".split()  # noqa: SIM905


def write_handbook(
    folder: Path, rules: int, sections: int = 10, paths: bool = False, guards: int = 0, patterns: bool = False
) -> None:
    """With `paths`, every rule is lazy and has globs of its own. With `patterns`, each has two for all TypeScript."""
    chance = random.Random(1)
    (folder / "rules").mkdir(parents=True)
    listing = "".join(f"## Topic {n} (s{n})\n**Description:** Work on part {n}.\n\n" for n in range(sections))
    (folder / "rules/_sections.md").write_text(listing)
    names = [f"s{number % (sections or 1)}-rule-{number}" for number in range(rules)]
    for number, name in enumerate(names):
        fields = {
            "title": f"Rule {number}",
            "impact": chance.choice(["CRITICAL", "HIGH", "HIGH", "MEDIUM", "MEDIUM", "LOW"]),
            "appliesWhen": f"{_phrase(chance).capitalize()}, or {_phrase(chance)}.",
        }
        if number % 5 == 4:
            fields["reviewWith"] = chance.choice(names[:number])
        if paths:
            fields |= {"load": "lazy", "paths": f'["src/part{number}/**/*.ts"]'}
        if number < guards:
            fields["guard"] = (
                f"{{command: 'tool{number} +--force', deny: Ask first., matches: tool{number} --force, passes: ls}}"
            )
        if patterns:
            noun = _NOUNS[number % len(_NOUNS)]
            fields["whenCode"] = rf"[{{pattern: '\b(?:open|close)_{noun}{number}\(|\bPart{number}\b', files: '*.ts'}}]"
            fields["violatedBy"] = rf"[{{pattern: '(?i)\b{noun}{number}\.force\(\s*\)', files: '*.ts', instead: Ask.}}]"
        header = "".join(f"{key}: {value}\n" for key, value in fields.items())
        (folder / f"rules/{name}.md").write_text(f"---\n{header}---\n\n{_body(chance)}")


def _phrase(chance: random.Random) -> str:
    return f"{chance.choice(_VERBS)} a {chance.choice(_NOUNS)} that holds a {chance.choice(_NOUNS)}"


def _body(chance: random.Random) -> str:
    def prose() -> str:
        return " ".join(f"Take care when {_phrase(chance)}." for _ in range(5))

    def code() -> str:
        lines = (f"const {chance.choice(_NOUNS)}{n} = await open({chance.randrange(999)});" for n in range(10))
        return "```ts\n" + "\n".join(lines) + "\n```"

    return f"{prose()}\n\n**Incorrect:**\n\n{code()}\n\n**Correct:**\n\n{code()}\n\n**Exceptions:** {prose()}\n"
