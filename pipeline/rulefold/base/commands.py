"""Whether a shell command sets off a `whenCommand` pattern, such as `git commit` or `make release*`.

A pattern is a program, the operands that must come first and in order, and options that may stand anywhere.
The hook uses this, so it imports little.
"""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import pairwise

from rulefold.base import programs
from rulefold.base.shell import simple_commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

PATTERN_CHARS = 500
_RUN = ("run", "run-script")
_LETTERS_IN_A_CLUSTER = 4  # a longer word, such as `-delete`, is one option


def command_matches(patterns: Sequence[str], command: str) -> bool:
    """Whether a shell that is given this command line would run what one of the patterns names."""
    for pattern in patterns:
        for wanted in simple_commands(pattern)[:1]:
            program = programs.program_name(wanted[0])
            if "*" not in program and program not in _without_quoting(command):
                continue  # which spares splitting most commands
            for name, invocations in _invocations_by_program(command).items():
                if _fits(program, name) and any(_invocation_fits(wanted, words, name) for words in invocations):
                    return True
    return False


def check_command(pattern: str) -> None:
    """Raise ValueError, with the reason, for a pattern that can never match."""
    if len(pattern) > PATTERN_CHARS:
        raise ValueError(f"it is longer than {PATTERN_CHARS} characters")
    unquoted = re.sub(r"""'[^']*'|"[^"]*"|\\.""", "x", pattern.strip())
    if re.search("['\"]", unquoted):
        raise ValueError("a quote is not closed")
    if re.search(r"<[\w -]+>|\.\.\.(?<!/\.\.\.)|…", unquoted):
        raise ValueError("it holds a placeholder; leave that out, or write `*`")
    if syntax := re.search(r"[;&|<>()`$\n]+|(?<!\S)#", unquoted):
        raise ValueError(f"it holds {syntax.group()!r}, but a pattern is the plain words of one command")
    commands = simple_commands(pattern)
    if not commands:
        raise ValueError("it is empty")
    program = commands[0][0]
    if program.startswith("-") or not programs.program_name(program) or not programs.starts_a_command(program):
        raise ValueError("it must start with the name of a program")


@lru_cache(maxsize=1)  # the hook asks about the same command for each rule
def _without_quoting(command: str) -> str:
    """Text that holds the name of every program that the command line starts."""
    return re.sub(r"""[\\'"\r\n]+""", "", command).lower()


@lru_cache(maxsize=1)
def _invocations_by_program(command: str) -> dict[str, list[list[str]]]:
    found: dict[str, list[list[str]]] = {}
    for words in programs.invocations(command):
        found.setdefault(programs.program_name(words[0]), []).append(words)
    return found


def _invocation_fits(wanted: list[str], words: list[str], program: str) -> bool:
    options = [word for word in wanted[1:] if _is_option(word)]
    operands = [word for word in wanted[1:] if not _is_option(word)]
    arguments = words[1:]
    return (
        _folders_agree(wanted[0], words[0])
        and _has_operands(program, operands, options, arguments)
        and all(_has_option(option, arguments) for option in options)
    )


def _folders_agree(wanted: str, word: str) -> bool:
    """Whether two paths may name the same file. The working folder is unknown, so only their ends are compared."""
    return all(map(_fits, _folders_upwards(wanted), _folders_upwards(word)))


def _folders_upwards(path: str) -> list[str]:
    folders = path.replace("\\", "/").lower().split("/")[:-1]
    return [folder for folder in reversed(folders) if folder.strip(".") and "$" not in folder]


def _has_operands(program: str, operands: list[str], options: list[str], arguments: list[str]) -> bool:
    """Whether the arguments start with these operands, once options and their values are passed over."""
    runs_scripts = program in programs.SCRIPT_RUNNERS
    if runs_scripts and len(operands) > 1 and operands[0] in _RUN:
        operands = operands[1:]

    # The word after an unknown option may be its value or an operand, so both readings are followed.
    counts = {0}  # of the operands that each reading has found
    previous = ""
    for word in arguments:
        if not counts or len(operands) in counts:
            break
        if programs.takes_a_value(program, previous) and previous not in options and counts == {0}:
            previous = ""
            continue
        advanced = {count + 1 for count in counts if _fits(operands[count], word) and not _is_option(word)}
        if not _may_be_passed_over(program, previous, word, is_before_the_subcommand=counts == {0}):
            counts = counts & {0} if runs_scripts and word in _RUN else set()
        counts |= advanced
        previous = word
    return len(operands) in counts


def _may_be_passed_over(program: str, previous: str, word: str, is_before_the_subcommand: bool) -> bool:
    if _is_option(word) or programs.takes_a_value(program, word) or program in programs.TARGET_BUILDERS:
        return True
    if is_before_the_subcommand:
        if word.startswith("+") or programs.is_assignment(word):  # `cargo +nightly`, `just env=prod`
            return True
        if program == "git":  # all of its own options that take a value are known
            return False
    return _is_option(previous) and previous != "--" and "=" not in previous


def _has_option(option: str, arguments: list[str]) -> bool:
    """Whether the option is given: by itself, with `=value`, or as letters among other short options."""
    if "=" in option:
        name, _, value = option.partition("=")
        if any(word == name and _fits(value, following) for word, following in pairwise(arguments)):
            return True
    if any(_fits(option, word) or _fits(option, word.partition("=")[0]) for word in arguments):
        return True
    letters = {letter for word in arguments if _is_cluster(word) for letter in word[1:]}
    return _is_cluster(option) and letters.issuperset(option[1:])


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def _is_cluster(word: str) -> bool:
    return word.startswith("-") and word[1:].isalpha() and len(word) - 1 <= _LETTERS_IN_A_CLUSTER


def _fits(wanted: str, word: str) -> bool:
    wanted, word = wanted.removeprefix("./"), word.removeprefix("./")
    return wanted == word or ("*" in wanted and fnmatchcase(word, wanted))
