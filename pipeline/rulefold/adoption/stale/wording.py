"""What the words around a reference say about whether it should exist. They are read as English."""

import re

from rulefold.adoption.stale.references import NearbyWords


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE)


_EXAMPLE = _words(
    r"""\b(?: e\.g | eg | ex(?=[.:]) | examples?(?=[*_]*[:,)]) | for\ (?:example|instance) | such\ as | like | say
    | suppose | imagine | hypothetical | naming | named | kebab | (?:snake|camel|pascal).?case )\b | 例"""
)
_EXAMPLE_TITLE = _words(r"\b(?:examples?|naming|anti-?patterns?)\b")
_MAPPING = re.compile(r"^\W{0,3}(?:→|->|=>|becomes\b)|`\W{0,3}(?:→|->|=>|becomes\b)\s*$")

_MADE_BEFORE = _words(
    r"""\b(?: creat(?:e|es|ed|ing) | (?:re)?generat(?:e|es|ed|ing) | writ(?:e|es|ing|ten) | sav(?:e|es|ed|ing)
    | produc(?:e|es|ed|ing) | emit(?:s|ted)? | outputs? | scaffold(?:s|ed)? | download(?:s|ed)? | cop(?:y|ies|ied)
    | renam(?:e|es|ing) | cach(?:ed|es) | (?:git-?)?ignored | untracked | temporary | scratch | artifacts?
    | optional(?:ly)? | defaults?\ to
    | (?:compiled?|built|builds|bundled|installed|extracted|logged|persisted)\ (?:in)?to )\b
    | \b(?: add(?:s|ing)?\W+(?:an?\b[^`]{0,30})? | new\b[^`]{0,20} | an?\W+ )$"""
)
_MADE_AFTER = _words(
    r"""\b(?: (?:auto-?|re)?generated | created | written | produced | (?:git-?)?ignored | untracked | optional
    | temporary | ephemeral | planned | (?:build|compiled)\ (?:output|artifact)s? | at\ (?:run|build).?time
    | (?:not|never)\ (?:be\ )?(?:committed|tracked|checked\ in) | create\ (?:it|one) | local.only
    | only\ (?:while|when|during|after) | (?:can|may|will)\ be\ (?:deleted|removed)
    | (?:if|when|where|unless)\ (?:\w+\ ){0,2}(?:exists?|present|available|missing|absent|any) )\b
    | ^\W*exists?\b"""
)
_ABSENT_BEFORE = _words(
    r"""\b(?: (?:not|never|n't|avoid)\W+(?:\w+\W+)?(?:add|commit|use|using|put|place|introduce|reintroduce|make|run)
    | instead\ of | rather\ than | no\ longer | formerly | previously | former | old | used\ to | removed | deleted
    | replace[sd] | (?:moved|renamed|migrated|ported|adapted|copied)\ from | there\ (?:is|are)\ no )\b
    | n't\ (?:add|commit|use|put|place|introduce|make|run)\b
    | \b(?:not|no|never|without|avoid|was)\b(?:\W+(?:in|a|an|the|or|nor|under|separate|root|top-level)\b)*\W*$
    | ❌"""
)
_ABSENT_AFTER = _words(
    r"""\b(?: no\ longer | (?:not|never)\ (?:yet|exist) | (?:was|were|been|is|are)\ (?:removed|deleted|gone|retired)
    | (?:was|were|been)\ (?:renamed|moved|replaced|merged) )\b | n't\ exist"""
)
_ELSEWHERE = _words(
    r"""\b(?: (?:that|other|another|separate|sibling|external|their|its\ own)\ (?:\w+\ )?(?:repo|repository|project)
    | (?:the|an?)\ (?!(?:same|whole|entire|current|git|main|root)\b)[\w`*-]+\ (?:repo|repository)
    | upstream | downstream | (?:user|consumer|customer)(?:'s|s')\ \w+ | home\ (?:directory|folder) )\b"""
)
_OTHER_KIND_OF_NAME = _words(
    r"\b(?:branch(?:es)?|lint\w*|\w+lint|rules?|labels?|endpoints?|urls?|methods?|import\w*|alias\w*|subpaths?)\b"
)

_POINTS_BEFORE = _words(r"\b(?:see|read|consult|follow|refer\ to|(?:defined|documented|described|lives?)\ in)\W*$")
_PLACE_BEFORE = _words(r"\b(?:in|inside|under|within)\W*$")
_NAMES_ITS_KIND = _words(r"^[*_]*\ (?:workflow|script|directory|folder|module)\b")
_OPENS_AN_ENTRY = re.compile(r"\s*(?:[-*+|]|\d+\.)\s*[*_]*")
_DESCRIBES_AN_ENTRY = re.compile(r"[*_]*\s*(?:[:|—–]|-+\s)")


def comes_and_goes(around: NearbyWords) -> bool:
    """Whether the text says that the file is yet to be made, or is there only at times."""
    return bool(_MADE_BEFORE.search(around.before) or _MADE_AFTER.search(around.after))


def need_not_exist(around: NearbyWords) -> bool:
    """Whether the reference is an example, is said to be absent, or belongs to another project."""
    return bool(
        _EXAMPLE.search(around.before)
        or _ABSENT_BEFORE.search(around.before)
        or _ABSENT_AFTER.search(around.after)
        or _ELSEWHERE.search(f"{around.lead} {around.before}`{around.after}")
    )


def illustrates(around: NearbyWords) -> bool:
    """Whether a path stands among examples or among files to be made. Commands there are still meant to work."""
    return bool(
        _EXAMPLE_TITLE.search(f"{around.heading} {around.lead}")
        or _EXAMPLE.search(around.lead)
        or _MADE_BEFORE.search(around.lead)
        or _MAPPING.search(around.before)
        or _MAPPING.search(around.after)
    )


def may_be_no_path(around: NearbyWords) -> bool:
    """Whether the sentence is about branches, lint rules or other things whose names have slashes."""
    return bool(_OTHER_KIND_OF_NAME.search(f"{around.lead} {around.before}`{around.after}"))


def sends_the_reader(around: NearbyWords) -> bool:
    return bool(_POINTS_BEFORE.search(around.before))


def speaks_of_a_place(around: NearbyWords) -> bool:
    return bool(_PLACE_BEFORE.search(around.before)) or points_at_it(around)


def points_at_it(around: NearbyWords) -> bool:
    """Whether the text sends the reader to the file, or lists it with a description, and so claims that it is there."""
    is_an_entry = _OPENS_AN_ENTRY.fullmatch(around.before) and _DESCRIBES_AN_ENTRY.match(around.after)
    return bool(is_an_entry or sends_the_reader(around) or _NAMES_ITS_KIND.search(around.after))
