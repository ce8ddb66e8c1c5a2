"""What one load costs when things go differently: counted where there is text to count, and else computed."""

from collections.abc import Sequence
from statistics import mean, median

from rulefold.base.settings import Measure, Tokenizer
from rulefold.base.tokens import count_tokens
from rulefold.reports.measure.figures import Caching, Computed, Counted, Spread
from rulefold.reports.measure.reads import ReadingModel
from rulefold.reports.scenarios import Scenario
from rulefold.selection.index import index_text, listings
from rulefold.selection.library import Library
from rulefold.selection.pack import pack

_DOUBT_STEP = 5  # an agent that has read only the names is taken to doubt every fifth rule that it does not select


def count_other_ways(reader: ReadingModel, scenarios: Sequence[Scenario], tokenizer: Tokenizer) -> Counted:
    """One load for an agent that runs `index` and `pack`, either way, and for one that falls back on the handbooks."""
    library = Library(reader.catalog, reader.build.files.get)
    through_commands, names_first, with_fallback = [], [], []
    for scenario in scenarios:
        through_commands.append(sum(count_tokens(_command_outputs(library, reader, scenario, brief=False), tokenizer)))
        names_first.append(sum(count_tokens(_command_outputs(library, reader, scenario, brief=True), tokenizer)))
        reads = reader.one_load(scenario)
        with_fallback.append(reader.tokens({*reads.progressive, *reads.full}))
    return Counted(
        index_and_pack=_spread(through_commands), names_first=_spread(names_first), fallback=_spread(with_fallback)
    )


def compute_other_ways(reader: ReadingModel, scenarios: Sequence[Scenario], assumed: Measure) -> Computed:
    """One load for an agent that selects too much, and the price of a load under prompt caching."""
    loads, over_selected = [], []
    for scenario in scenarios:
        load = reader.tokens(reader.one_load(scenario).progressive)
        loads.append(load)
        over_selected.append(round(load + _needless_tokens(reader, scenario, assumed.precision)))
    caching = _caching(median(loads), reader.tokens(reader.all_handbooks()), assumed)
    return Computed(assumed.precision, _spread(over_selected), caching)


def _command_outputs(library: Library, reader: ReadingModel, scenario: Scenario, brief: bool) -> list[str]:
    """What an agent is shown: the indexes, the sections that it opens of a nested one, and the pack."""
    selection = reader.selection(scenario)
    entries = [library.catalog.rules[ref] for ref in selection.rules]
    sections = []
    for name in selection.skills:
        sections += [part.codes for part in library.catalog.skills[name].parts_leading_to(entries)]

    replies = [listings(library, selection.skills)]
    if sections:
        replies.append(listings(library, selection.skills, sections=sections))
    listed = [entry for reply in replies for listing in reply for entry in listing.rules]
    unselected = [entry.code for entry in listed if entry.ref not in selection.rules]
    maybe = unselected[::_DOUBT_STEP] if brief else []

    packed = pack(library, scenario.expected.rules, scenario.expected.skills, maybe=maybe)
    return [*(index_text(reply, brief=brief) for reply in replies), packed.text()]


def _needless_tokens(reader: ReadingModel, scenario: Scenario, precision: float) -> float:
    """What the wrongly selected rules cost, if each has the average size of the active skills' other rules."""
    selection = reader.selection(scenario)
    needed = set(selection.rules)
    others = []
    for name in selection.skills:
        others += [entry.ref for entry in reader.catalog.skills[name].rules if entry.ref not in needed]

    needless_rules = min(len(needed) * (1 / precision - 1), len(others))
    if not needless_rules:
        return 0
    return needless_rules * mean(reader.tokens(reader.pages([ref])) for ref in others)


def _caching(load: float, handbooks: int, assumed: Measure) -> Caching:
    """Compare a load of so many tokens with all handbooks.

    Context is written to the cache once, and read on each later turn. A warm handbook is only ever read.
    """
    write_price, read_price, turns = assumed.cache_write_price, assumed.cache_read_price, assumed.turns
    cold_price = write_price + read_price * (turns - 1)

    break_even_turns = None
    if handbooks > load:
        extra_for_writing = load * (write_price - read_price)
        saved_each_turn = read_price * (handbooks - load)
        break_even_turns = round(extra_for_writing / saved_each_turn, 1)

    return Caching(
        input_price=assumed.input_price,
        cache_write_price=write_price,
        cache_read_price=read_price,
        turns=turns,
        progressive=_for_a_thousand_tasks(load * cold_price),
        handbook_cold=_for_a_thousand_tasks(handbooks * cold_price),
        handbook_warm=_for_a_thousand_tasks(handbooks * read_price * turns),
        warm_handbook_cheaper_below_turns=break_even_turns,
        warm_handbook_cheaper_below_tokens=round(load * cold_price / (read_price * turns)),
    )


def _for_a_thousand_tasks(dollars_for_a_million: float) -> float:
    """Prices are for a million tokens, so a task's tokens times a price is what a million tasks cost."""
    return round(dollars_for_a_million / 1000, 2)


def _spread(tokens: Sequence[float]) -> Spread:
    return Spread(median=median(tokens), largest=max(tokens))
