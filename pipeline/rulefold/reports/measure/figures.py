"""The shape of the token report. These are the keys of report.json, in camel case. Savings are in percent."""

from typing import Literal

from msgspec import Struct

from rulefold.base.impact import Impact
from rulefold.model.manifest import LayerSize


class Figures(Struct, frozen=True, rename="camel"):
    """A part of the report."""


class Phase(Figures, frozen=True):
    """The tokens that one phase of a task reads: through the layers, and as whole handbooks."""

    progressive: int
    full: int
    files: list[str]
    """Those read the progressive way."""


class Task(Figures, frozen=True):
    """What one scenario costs."""

    id: str
    skills: list[str]
    rules: int
    tokens: int
    """One load: the implementation phase, the progressive way."""
    saving_against_all: float
    """Of one load, against every handbook."""
    saving_against_active: float
    """Of one load, against the handbooks of the task's own skills."""
    all_phases_saving: float
    phases: dict[str, Phase]


class Summary(Figures, frozen=True):
    """The figures over all tasks. Each saving is a median."""

    all_handbooks: int
    median_tokens: float
    largest_tokens: int
    one_load_saving: float
    one_load_saving_against_active: float
    all_phases_saving: float


class Gate(Figures, frozen=True):
    """A figure of the summary, held against its limit."""

    name: str
    value: float
    bound: Literal["at most", "at least"]
    limit: float
    passed: bool

    def show(self, number: float) -> str:
        """The value or the limit, in this gate's unit."""
        if self.bound == "at least":  # savings have a floor, and token counts a ceiling
            return f"{number:.1f}%"
        return f"{number:,.1f}".removesuffix(".0")


class Spread(Figures, frozen=True):
    """The tokens of one load, over all tasks."""

    median: float
    largest: float


class Counted(Figures, frozen=True):
    """Other ways to load the rules, for which there is text to count."""

    index_and_pack: Spread
    """The output of the two commands."""
    names_first: Spread
    """The same with `--brief` and `--maybe`."""
    fallback: Spread
    """The layers, and then the active handbooks as well."""


class Caching(Figures, frozen=True):
    """What the rules cost in money under prompt caching, after the prices and the turns that are assumed."""

    input_price: float
    cache_write_price: float
    cache_read_price: float
    turns: int
    progressive: float
    """Dollars for a thousand median tasks, as are the next two."""
    handbook_cold: float
    handbook_warm: float
    """With the handbooks already cached by an earlier task."""
    warm_handbook_cheaper_below_turns: float | None
    """None when it is cheaper at any length."""
    warm_handbook_cheaper_below_tokens: int


class Computed(Figures, frozen=True):
    """Costs that follow from assumptions, and are not counted."""

    precision: float
    over_selection: Spread
    """One load for an agent that selects with this precision."""
    caching: Caching


class Pins(Figures, frozen=True):
    """The SHA-256 of all that was measured, by name."""

    scenarios: dict[str, str]
    files: dict[str, str]


class TokenReport(Figures, frozen=True):
    """The whole report. Without scenarios it has no summary, gates, tasks, or counted and computed figures."""

    format: int
    generator: str
    encoding: str
    expand: Impact
    layers: list[LayerSize]
    summary: Summary | None
    gates: list[Gate]
    counted: Counted | None
    computed: Computed | None
    tasks: list[Task]
    not_measured: tuple[str, ...]
    pins: Pins
