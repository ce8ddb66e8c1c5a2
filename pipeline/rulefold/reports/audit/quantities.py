"""Numbers with their units, in one spelling."""

import re
from decimal import Decimal
from typing import NamedTuple

_UNIT_SPELLINGS = (
    "% percent 퍼센트; x × times fold 배; ns nanosecond; µs μs us microsecond; ms millisecond msec 밀리초;"
    " s sec second 초; min minute 분; h hr hour 시간; day 일; week 주; month 개월; year 년;"
    " b byte 바이트; kb kib kilobyte; mb mib megabyte;"
    " gb gib gigabyte; tb; px pixel 픽셀; rem; em; fps; hz; k thousand; million; line 줄; char character 자 글자;"
    " token 토큰; row; level 단계; space; request; word"
)
_UNITS = {word: group.split()[0] for group in _UNIT_SPELLINGS.split(";") for word in group.split()}
_NAMES = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = {word: str(value) for value, word in enumerate(_NAMES.split())} | {"twenty": "20", "fifty": "50"}
_QUANTITY = re.compile(
    rf"(?:(?<![a-z\d.])(?P<digits>\d{{1,3}}(?:,\d{{3}})++|\d++(?:\.\d++)*+)|\b(?P<word>{'|'.join(_NUMBER_WORDS)})\b)"
    rf"(?:\+?[ -]?(?P<unit>{'|'.join(sorted(map(re.escape, _UNITS), key=len, reverse=True))})s?(?![a-z]))?"
)
_RANGE = re.compile(r" ?(?:-|~|to|and) ?")


class Quantity(NamedTuple):
    value: str
    unit: str
    text: str
    is_spelled: bool
    """A word such as "one" is often no count at all."""


def quantities(text: str) -> list[Quantity]:
    found: list[Quantity] = []
    end = 0
    for match in _QUANTITY.finditer(text):
        value = _NUMBER_WORDS[match["word"]] if match["word"] else match["digits"].replace(",", "")
        value = f"{Decimal(value).normalize():f}" if value.count(".") == 1 and len(value) < 25 else value
        unit = _UNITS.get(match["unit"] or "", "")
        if found and not found[-1].unit and _RANGE.fullmatch(text, end, match.start()):
            found[-1] = found[-1]._replace(unit=unit)
        found.append(Quantity(value, unit, match[0], bool(match["word"])))
        end = match.end()
    return found
