"""The scripts and files that shell commands run. Nothing is run here."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun", "make", "just")

_INTERPRETERS = ("bash", "sh", "zsh", "source", "python", "python3", "node", "tsx", "ts-node", "bun", "ruby", "php")
_WRAPPER = re.compile(r"(?:\w+=\S*\s+|(?:sudo|time|env|npx|corepack|(?:uv|poetry|pdm) run|(?:pnpm|bundle) exec)\s+)*")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
_PROMPT = re.compile(r"\s*[$>%]\s")
_COMMAND = re.compile(r"[^&|;]+")
_FOLDER_FLAGS = ("-C", "--dir", "--cwd", "--prefix", "--directory")
_PACKAGE_FLAGS = ("--filter", "-F", "--workspace")
_WHOLE_WORKSPACE_FLAGS = ("-r", "--recursive", "-w", "--workspace-root", "--workspaces")
_FLAGS_WITHOUT_VALUE = ("-s", "--silent", "--parallel")
_MOST_TARGETS = 2  # more words after `make` are likely to be a sentence


class ShellCommand(NamedTuple):
    """One command, of a line that may chain several."""

    line: int
    """Counted from 0 within its block."""
    written: str
    words: list[str]
    folder: str
    """Where a `cd` on its own line has led, if anywhere."""
    remark: str
    """The comment on its line, or above it."""


class ScriptCall(NamedTuple):
    """A command that runs a script by its name."""

    runner: str
    name: str
    folder: str = ""
    package: str = ""
    may_be_a_program: bool = False
    """Whether the runner would also take the name for one of its own commands, or for a dependency's program."""


def commands_in(text: str) -> Iterator[ShellCommand]:
    """The commands of a block or a code span, up to the first here-document."""
    lines = text.split("\n")
    has_prompts = any(line.startswith("$ ") for line in lines)
    remark = ""
    for number, line in enumerate(lines):
        prompt = _PROMPT.match(line)
        is_output = has_prompts and not prompt
        is_continued = number > 0 and lines[number - 1].rstrip().endswith("\\")
        if is_output or is_continued:
            continue
        line = line[prompt.end() :] if prompt else line
        masked = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), line)
        comment = _COMMENT.search(masked)
        end = comment.start() if comment else len(line)
        if not line[:end].strip():
            remark = line
            continue
        folder = ""
        for match in _COMMAND.finditer(masked, 0, end):
            written = line[match.start() : match.end()].strip().strip("()")
            words = [word.strip("\"'") for word in _WRAPPER.sub("", written, count=1).split()]
            if words:
                yield ShellCommand(number, written, words, folder, f"{remark} {line[end:]}")
            if words[1:] and words[0] == "cd":
                folder = posixpath.join(folder, words[1])
        if "<<" in masked:
            return


def file_run_by(command: ShellCommand) -> str | None:
    """The file that a command runs, or the folder that it enters. Other arguments are too often examples or output."""
    program, *arguments = command.words
    if program in ("bun", "go", "uv") and arguments[:1] == ["run"]:
        program, arguments = "sh", arguments[1:]
    if program in (*_INTERPRETERS, "cd"):
        return arguments[0] if arguments else None
    return program if program.startswith("./") or ("/" in program and program.endswith((".sh", ".py"))) else None


def script_run_by(command: ShellCommand) -> ScriptCall | None:
    """The script that a command runs. None where it runs none, or has a flag that may change what it means."""
    runner = command.words[0]
    if runner not in SCRIPT_RUNNERS:
        return None
    folder, package = command.folder, ""
    plain: list[str] = []
    words = iter(command.words[1:])
    for word in words:
        flag, _, value = word.partition("=")
        if flag in _FOLDER_FLAGS:
            folder = posixpath.join(folder, value or next(words, ""))
        elif flag in _PACKAGE_FLAGS or (runner, flag) in (("npm", "-w"), ("yarn", "workspace")):
            package = value or next(words, "")
        elif word in ("--if-present", "-f", "--file", "--justfile"):
            return None
        elif word in _WHOLE_WORKSPACE_FLAGS:
            folder = ""
        elif word == "--":
            break
        elif word.startswith("-"):
            if word not in _FLAGS_WITHOUT_VALUE and plain in ([], ["run"]):
                return None
        elif "=" not in word:
            plain.append(word)
        # These hand all that follows the script's name to the script.
        if runner in ("pnpm", "yarn", "bun") and plain not in ([], ["run"]):
            break

    if runner in ("make", "just"):
        return ScriptCall(runner, plain[0], folder) if 0 < len(plain) <= _MOST_TARGETS else None
    if plain[1:] and plain[0] in ("run", "run-script"):
        return ScriptCall(runner, plain[1], folder, package, may_be_a_program=runner in ("yarn", "bun"))
    if plain and runner in ("pnpm", "yarn"):
        return ScriptCall(runner, plain[0], folder, package, may_be_a_program=True)
    return None
