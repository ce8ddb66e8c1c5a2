"""Which rules two versions of a rulebook have, and which of them are the same rule under another name."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from rulefold.base.diagnostics import Report, RulefoldError
from rulefold.base.formats import Record
from rulefold.base.likeness import likeness
from rulefold.base.settings import Examples
from rulefold.base.text import canonical, decode
from rulefold.compiler.parse.contents import find_handbook, find_rule_files
from rulefold.compiler.parse.rule_ids import rule_ids
from rulefold.compiler.split.handbook import split_handbook
from rulefold.files.sources import SkillFolder

_SAME_RULE = 0.5  # the share of words that two texts have in the same order
_COMPARED_WORDS = 2_000
_MOST_PAIRS = 250_000  # past this, only a rule whose text is unchanged is found to be renamed


class RuleText(NamedTuple):
    path: str
    text: str


class Renaming(Record, frozen=True):
    old: str
    new: str


class ChangedNames(Record, frozen=True, omit_defaults=False):
    """The ids of rules, or the paths of files, by what became of them."""

    added: list[str]
    removed: list[str]
    changed: list[str]
    renamed: list[Renaming]


def rule_texts(folder: SkillFolder, examples: Examples) -> dict[str, RuleText]:
    """Each rule by its id, as its author wrote it: disabled and faulty ones too."""
    paths = find_rule_files(folder, Report())
    texts = {path: canonical(folder.files[path]).decode(errors="replace") for path in paths}
    handbook = None if paths else find_handbook(folder)
    with suppress(RulefoldError):  # the build reports it
        if handbook:
            at = folder.at(handbook)
            split = split_handbook(decode(folder.files[handbook], at.file), at, examples, files=folder.files)
            texts = {path: split.files[path][0] for path in split.rule_paths}
    return {rule_id: RuleText(path, texts[path]) for path, rule_id in rule_ids(list(texts)).items()}


def changes_between(old: Mapping[str, str], new: Mapping[str, str]) -> ChangedNames:
    """Compare two sets of texts by their names."""
    gone = {name: text for name, text in old.items() if name not in new}
    come = {name: text for name, text in new.items() if name not in old}
    renamed = _renamings(gone, come)
    new_names = set(renamed.values())
    return ChangedNames(
        added=[name for name in come if name not in new_names],
        removed=[name for name in gone if name not in renamed],
        changed=[name for name, text in new.items() if old.get(name, text) != text],
        renamed=[Renaming(*pair) for pair in sorted(renamed.items())],
    )


def _renamings(gone: Mapping[str, str], come: Mapping[str, str]) -> dict[str, str]:
    """The new name for each old one that has one. The likest pairs are made first."""
    by_text = {text: name for name, text in come.items()}
    renamed = {name: by_text.pop(text) for name, text in gone.items() if text in by_text}
    taken = set(renamed.values())
    old_words = {name: text.split()[:_COMPARED_WORDS] for name, text in gone.items() if name not in renamed}
    new_words = {name: text.split()[:_COMPARED_WORDS] for name, text in come.items() if name not in taken}
    if len(old_words) * len(new_words) > _MOST_PAIRS:
        return renamed

    new_vocabularies = {name: set(words) for name, words in new_words.items()}
    pairs = []
    for old, before in old_words.items():
        for new, after in new_words.items():
            # Whatever their order, no more words than these are in common. That spares most of the comparisons.
            at_most = sum(map(new_vocabularies[new].__contains__, before))
            if 2 * at_most >= _SAME_RULE * (len(before) + len(after)):
                pairs.append((likeness(before, after), old, new))
    for score, old, new in sorted(pairs, reverse=True):
        if score >= _SAME_RULE and old not in renamed and new not in taken:
            renamed[old] = new
            taken.add(new)
    return renamed
