"""What one load costs when things go differently: counted where there is text to count, else computed."""

from collections.abc import Sequence
from statistics import mean, median

from msgspec import Struct

from rulefold.base.settings import Settings
from rulefold.base.tokens import count_tokens
from rulefold.model.manifest import Manifest
from rulefold.reports.measure.reads import ReadingModel, tokens_of
from rulefold.reports.scenarios import Scenario
from rulefold.selection.index import index_text, listings
from rulefold.selection.library import Library
from rulefold.selection.pack import pack


class Spread(Struct, frozen=True):
    median: float
    largest: float


class Counted(Struct, frozen=True, rename="camel"):
    index_and_pack: Spread
    """The output of the two commands."""
    fallback: Spread
    """The layers, and then the active handbooks as well."""


class Caching(Struct, frozen=True, rename="camel"):
    input_price: float
    cache_write_price: float
    cache_read_price: float
    turns: int
    progressive: float
    """Dollars for a thousand median tasks, as are the next two."""
    handbook_cold: float
    handbook_warm: float
    warm_handbook_cheaper_below_turns: float | None
    """None when it is cheaper at any length."""
    warm_handbook_cheaper_below_tokens: int


class Computed(Struct, frozen=True, rename="camel"):
    precision: float
    over_selection: Spread
    caching: Caching


def other_ways(
    library: Library, manifest: Manifest, reader: ReadingModel, scenarios: Sequence[Scenario], settings: Settings
) -> tuple[Counted, Computed]:
    packed, loads, fallbacks, padded = [], [], [], []
    for scenario in scenarios:
        selection = reader.graph.select(scenario.expected.rules, scenario.expected.skills)
        packed.append(sum(count_tokens(_command_outputs(library, scenario, reader), settings.tokenizer)))
        reads = reader.phases(scenario)["implementation"]
        loads.append(tokens_of(reads.progressive, manifest))
        fallbacks.append(tokens_of({*reads.progressive, *reads.full}, manifest))
        others = [
            e.ref
            for name in selection.skills
            for e in library.catalog.skills[name].rules
            if e.ref not in selection.rules
        ]
        extra = min(len(selection.rules) * (1 / settings.measure.precision - 1), len(others))
        padded.append(
            round(loads[-1] + (extra and extra * mean(tokens_of(reader.pages([ref]), manifest) for ref in others)))
        )
    caching = _caching(median(loads), tokens_of(reader.all_handbooks(), manifest), settings)
    return Counted(_spread(packed), _spread(fallbacks)), Computed(settings.measure.precision, _spread(padded), caching)


def _command_outputs(library: Library, scenario: Scenario, reader: ReadingModel) -> list[str]:
    selection = reader.graph.select(scenario.expected.rules, scenario.expected.skills)
    entries = [library.catalog.rules[ref] for ref in selection.rules]
    parts = [part.codes for name in selection.skills for part in library.catalog.skills[name].parts_leading_to(entries)]
    return [
        index_text(listings(library, selection.skills)),
        index_text(listings(library, selection.skills, sections=parts)) if parts else "",
        pack(library, scenario.expected.rules, scenario.expected.skills).text(),
    ]


def _caching(load: float, handbooks: int, settings: Settings) -> Caching:
    """Context is written to the cache once and read on each later turn. A warm handbook is only ever read."""
    prices = settings.measure
    write, read, turns = prices.cache_write_price, prices.cache_read_price, prices.turns
    fresh = write + read * (turns - 1)
    return Caching(
        prices.input_price,
        write,
        read,
        turns,
        progressive=round(load * fresh / 1000, 2),
        handbook_cold=round(handbooks * fresh / 1000, 2),
        handbook_warm=round(handbooks * read * turns / 1000, 2),
        warm_handbook_cheaper_below_turns=(
            round(load * (write - read) / (read * (handbooks - load)), 1) if handbooks > load else None
        ),
        warm_handbook_cheaper_below_tokens=round(load * fresh / (read * turns)),
    )


def _spread(values: Sequence[float]) -> Spread:
    return Spread(median(values), max(values))
