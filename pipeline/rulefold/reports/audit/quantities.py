"""Numbers with their units, in one spelling, so that "1,000 ms" equals "1000 milliseconds"."""

import re
from decimal import Decimal
from typing import NamedTuple

# Semicolons part the units. The first spelling of each is the one that is compared.
_UNIT_SPELLINGS = (
    "% percent 퍼센트; x × times fold 배; ns nanosecond; µs μs us microsecond; ms millisecond msec 밀리초;"
    " s sec second 초; min minute 분; h hr hour 시간; day 일; week 주; month 개월; year 년;"
    " b byte 바이트; kb kib kilobyte; mb mib megabyte;"
    " gb gib gigabyte; tb; px pixel 픽셀; rem; em; fps; hz; k thousand; million; line 줄; char character 자 글자;"
    " token 토큰; row; level 단계; space; request; word"
)
_UNITS = {word: group.split()[0] for group in _UNIT_SPELLINGS.split(";") for word in group.split()}
_ZERO_TO_TWELVE = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = {word: str(value) for value, word in enumerate(_ZERO_TO_TWELVE.split())}
_NUMBER_WORDS |= {"twenty": "20", "fifty": "50"}

_ANY_NUMBER_WORD = "|".join(_NUMBER_WORDS)
_ANY_UNIT = "|".join(sorted(map(re.escape, _UNITS), key=len, reverse=True))
_QUANTITY = re.compile(
    rf"""
    (?:
        (?<![a-z\d.])                                               # not the end of a name such as utf8
        (?P<digits> \d{{1,3}}(?:,\d{{3}})++ | \d++(?:\.\d++)*+ )    # 1,000 or 2.5 or 1.2.3
      | \b (?P<word> {_ANY_NUMBER_WORD} ) \b
    )
    (?: \+? [ -]? (?P<unit> {_ANY_UNIT} ) s? (?![a-z]) )?           # 30ms, 10+ lines, 5-second
    """,
    re.VERBOSE,
)
_RANGE_JOINT = re.compile(r" ?(?:-|~|to|and) ?")
_LONGEST_DECIMAL = 24  # characters; `Decimal` would round a much longer one


class Quantity(NamedTuple):
    """A number in a sentence."""

    value: str
    unit: str
    text: str
    """As it is written."""
    is_spelled: bool
    """A word such as "one" is often no count at all."""


def quantities(text: str) -> list[Quantity]:
    """The numbers in lower-case text. In a range such as "2-5 ms", both have the unit."""
    found: list[Quantity] = []
    previous_end = 0
    for match in _QUANTITY.finditer(text):
        unit = _UNITS[match["unit"]] if match["unit"] else ""
        if found and not found[-1].unit and _RANGE_JOINT.fullmatch(text, previous_end, match.start()):
            found[-1] = found[-1]._replace(unit=unit)
        found.append(Quantity(_value(match), unit, match[0], is_spelled=bool(match["word"])))
        previous_end = match.end()
    return found


def _value(match: re.Match[str]) -> str:
    """A number as digits, without separators of thousands or zeros at the end of a fraction."""
    if match["word"]:
        return _NUMBER_WORDS[match["word"]]
    digits = match["digits"].replace(",", "")
    if digits.count(".") == 1 and len(digits) <= _LONGEST_DECIMAL:
        return f"{Decimal(digits).normalize():f}"
    return digits
