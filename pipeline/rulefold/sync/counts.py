"""Token counts for `sync`, which would otherwise spend most of its time loading the tokenizer for a few lines."""

import json
from collections.abc import Iterable, Iterator, Sequence

from rulefold import blocks, cache, layout
from rulefold.agents.known import AGENTS, listing
from rulefold.compiler import Build
from rulefold.settings import Settings
from rulefold.sync import text
from rulefold.tokens import ENCODING, count_tokens, pieces


def count_at_start(texts: Sequence[str], settings: Settings) -> list[int]:
    entry = cache.Entry("counts", settings.skills)
    known: dict[str, int] = json.loads(entry.read(ENCODING.encode()) or b"{}")
    cut = [pieces(one) for one in texts]
    wanted = list(dict.fromkeys(piece for held in cut for piece in held))
    if not known.keys() >= {*wanted}:
        known = dict(zip(wanted, count_tokens(wanted, settings.tokenizer), strict=True))
        entry.write(ENCODING.encode(), json.dumps(known).encode())
    return [sum(known[piece] for piece in held) for held in cut]


def count_ahead(build: Build, settings: Settings) -> None:
    """A build has the tokenizer loaded, so it counts the lines that a sync of it usually writes."""
    homes = dict.fromkeys(agent.skill_folders[0] for agent in AGENTS.values())
    count_at_start([one for home in homes for one in _usual_texts(build, home, settings)], settings)


def _usual_texts(build: Build, home: str, settings: Settings) -> Iterable[str]:
    rows = list(_usual_rows(build, home, settings))
    yield blocks.marked("", text.block(rows)) + "\n"
    for skill in build.skills:
        yield from (listing(agent, skill.name, skill.description, f"{home}/{skill.name}") for agent in AGENTS.values())


def _usual_rows(build: Build, home: str, settings: Settings) -> Iterator[text.Row]:
    for skill in filter(lambda skill: skill.rules, build.skills):
        yield text.skill_row(skill).to(f"{home}/{skill.name}/{layout.ROUTER}")
        yield from (text.table_row(skill).to(f"{home}/{skill.name}/{page}") for page in (layout.ROUTER, layout.ROUTES))
        entries = zip(skill.rules, build.catalog.skills[skill.name].rules, strict=True)
        lazy = [(rule, entry) for rule, entry in entries if "lazy" in rule.delivery.load.values()]
        yield from (text.rule_row(r, e).to(f"{home}/{e.page()}") for r, e in lazy[: settings.sync.router_rows])
