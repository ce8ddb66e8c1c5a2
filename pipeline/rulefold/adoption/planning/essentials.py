"""Text that an agent needs before any trigger could fire. These tests look at words, and lean towards "yes"."""

import re

from rulefold.adoption.planning.items import PlanItem

_PROHIBITION = re.compile(
    r"""(?ix)
      (?<!\bif\ )(?<!\bif\ you\ )(?<!\bwhen\ you\ )(?<!\bthat\ )(?<!\bwhich\ )(?<!\bthey\ )
      \b(?: never | do\ not | don['’]?ts? | (?:must|shall|should|may)\ not | (?:must|should)n['’]t )\b
    | \b(?: avoid | forbid(?:s|den)? | prohibit(?:ed|ions?) | banned | disallowed | off[-\ ]limits | refrain
          | not\ (?:allowed|permitted|to\ do) | under\ no | anti-?patterns? )\b
    | (?: ^ | [.:;!|—]\ ) [-*+>\d.\ \t]{0,20}+ no\ (?!need\b|longer\b|more\ than\b)[\w`"“*]     # "No default exports."
    | \buse\b[^.\n]{1,60}[,(]\ ?not\b                                                   # "Use pnpm, not npm."
    | \bonly\b[^.\n]{1,60}\b(?:may|can|(?:is|are)\ allowed)\b | \b(?:may|can)\ only\b      # "Only admins may deploy."
    | \b(?:leave|keep|stays?|remains?)\b[^.\n]{0,60}\b(?:untouched|alone|unchanged|as[-\ ]is|out\ of|away\ from)\b
    | \b(?:requires?|needs?|without)\b[^.\n]{0,40}\b(?:approval|sign-?off|permission|consent)\b | \bhands\ off\b
    | [❌🚫⛔]
    | \b(?: nunca | jam[aá]i?s | prohibido | proibido | não | interdit | ne\ pas | vietato
          | niemals | nie | nicht | verboten | keine? | никогда | нельзя | запрещ\w+ | не )\b
    | 禁止 | 不要 | 不得 | 不能 | 不可 | 不允许 | 严禁 | 勿 | 避免 | 厳禁 | しない | ないこと | ないで | はいけ | はなら
    | 금지 | 지\ ?[마말않] | 안\ ?[되된됩돼]
    """,
    re.MULTILINE,
)

_RUNNERS = """npm pnpm yarn bun deno npx nx turbo make just task mise cargo go uv uvx pip pip3 poetry pdm hatch pixi
conda python python3 gradle gradlew mvn mvnw dotnet bundle rails rake mix composer swift xcodebuild flutter dart bazel
cmake meson zig sbt stack cabal lein nix docker"""
_JOBS = r"install|i|ci|sync|restore|build\w*|compile|\w*test\w*|\w*check\w*|lint\w*|format|fmt|verify|vet|clippy"
_TOOLS = (
    "pytest tox nox ruff mypy pyright jest vitest tsc eslint biome prettier phpunit rspec ctest ninja golangci-lint"
)
_EVERYDAY_COMMAND = re.compile(
    rf"""(?mx)
      (?<![\w-]) (?:{"|".join(_RUNNERS.split())}) \ (?![^\n`]{{0,80}}\ -g\b) [^\n`#]{{0,80}}? (?<![\w.])(?:{_JOBS})\b
    | (?:^|`|\$\ )[\ \t]*+ (?:{"|".join(_TOOLS.split())}|make(?=`|$)) (?![\w./-])
    | (?:^|[`\s]) (?:\./|scripts?/|bin/) [\w/-]{{0,80}}? (?:test|build|lint|check|setup|install|bootstrap)
    """
)
_CODE = re.compile(r"(?ms)^[ \t]*+(?:```|~~~).*?(?:```|~~~)|`[^`]+`|^(?: {4}|\t)[^\n]+")

_DOUBTS = {
    "its author stressed it": re.compile(
        r"\b(?:IMPORTANT|CRITICAL|MUST|ALWAYS|WARNING|CAUTION|REQUIRED|MANDATORY|ONLY|NOT)\b|[⚠🚨❗‼]"
    ),
    "it reads as a hard rule": re.compile(
        r"(?i)\b(?:always|must|mandatory|non-negotiable|rather than|instead of)\b"
        r"|\b(?:ask|confirm|permission|approval|secrets?|credentials?)\b"
    ),
    "it is about a step that could do lasting harm": re.compile(
        r"(?i)\b(?:prod|production|destructive|irreversibl\w+|data loss|back ?ups?|force[- ]push\w*|dangerous)\b"
    ),
    "it refers to other text in its file": re.compile(r"(?i)\b(?:above|below|(?:previous|next|following) section)\b"),
    # "Add a test for every fix" cannot wait until a test is written.
    "the agent needs it before the moment at which it would read the topic": re.compile(
        r"""(?ix)\b(?:
          (?:every|each|any|all|new)\ (?:[\w-]+\ ){0,2}(?:changes?|features?|fix(?:es)?|tasks?|code|behaviou?r|PRs?)
        | (?:code|behaviou?r|API|user-(?:facing|visible))\ changes? | changes\ (?:that|which|to)
        | same\ (?:PR|pull\ request|commit|change)
        | before\ (?:you\ )?(?:start|begin|mak|writ|implement|cod|chang|edit)\w*
        | (?:when|once|after)\ (?:[\w'’]+\ ){0,5}(?:done|finish\w*|complet\w+)
        | (?:when|after|if)\ (?:you\ )?(?:add|chang|modify|fix)\w*
        | TDD | tests?[-\ ]first | (?:write|add|include)\ (?:\w+\ ){0,2}tests?
        )\b"""
    ),
}

_ABOUT_THE_REPOSITORY = re.compile(r"(?i)\bgit\b|\b(?:push|commit|merge) (?:\w+ )?(?:to|into|on)\b|\bforce-push")

PROHIBITION = "a prohibition"
EVERYDAY_COMMAND = "a command to install, build or test"


def why_essential(item: PlanItem) -> str:
    """`PROHIBITION` or `EVERYDAY_COMMAND`, or nothing. An item under "Never do this:" is a prohibition too."""
    if _PROHIBITION.search("\n".join([item.text, *(frame.text for frame in item.frames)])):
        return PROHIBITION
    own_text = "\n".join([item.text, *(frame.text for frame in item.frames if frame.kind == "lead-in")])
    if any(_EVERYDAY_COMMAND.search(code) for code in _CODE.findall(own_text)):
        return EVERYDAY_COMMAND
    return ""


def why_doubtful(item: PlanItem) -> str:
    """Why an item that is not plainly essential might be so all the same. It is empty when nothing suggests that."""
    text = "\n".join([item.text, *(frame.text for frame in item.frames if frame.kind == "lead-in")])
    prose = " ".join(_CODE.sub("code", text).split())
    return next((reason for reason, pattern in _DOUBTS.items() if pattern.search(prose)), "")


def forbids_beyond_its_folder(document: str) -> bool:
    """Whether a document has a prohibition about git, which holds wherever the work is."""
    return any(_ABOUT_THE_REPOSITORY.search(line) and _PROHIBITION.search(line) for line in document.splitlines())
