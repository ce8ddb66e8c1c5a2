"""What well-known programs do with their arguments: which run another command, and which options take a value."""

import re

from rulefold.base.shell import simple_commands

MAX_WRAPPERS = 16
MAX_NESTED_SHELLS = 4

SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun")
"""Those for which `run release` and `release` are the same."""
TARGET_BUILDERS = ("make", "gmake", "mvn", "mvnw", "gradle", "gradlew", "rake")
"""Those that take any number of targets, in any order."""

_KEYWORDS = ("!", "{", "if", "then", "elif", "else", "while", "until", "do")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
_WINDOWS_SHELLS = ("cmd", "pwsh", "powershell")
_WRAPPERS = (
    *("env", "sudo", "doas", "time", "timeout", "command", "builtin", "exec", "xargs", "nice", "nohup", "stdbuf"),
    *("npx", "pnpx", "bunx", "uvx", "corepack", "cross-env", "dotenv", "pnpm", "yarn", "bun"),
    *("python", "py", "node", "tsx", "ruby", "perl", "source", ".", *_SHELLS, *_WINDOWS_SHELLS),
)
_RUNNING_SUBCOMMANDS = {
    **dict.fromkeys(("uv", "poetry", "pipenv", "pipx", "pdm", "hatch", "rye", "pixi", "conda"), ("run",)),
    **dict.fromkeys(("pnpm", "yarn"), ("exec", "dlx")),
    "npm": ("exec", "x"),
    "bun": ("x",),
    "bundle": ("exec",),
}
_OPTIONS_WITH_A_VALUE = {
    "git": "-C -c --git-dir --work-tree --namespace --config-env --attr-source",
    "gh": "-R --repo",
    "make": "-C -f -I -o -W --directory --file",
    "npm": "-w --workspace --prefix --registry --package --loglevel",
    "pnpm": "-F -C --filter --filter-prod --dir --package --reporter --loglevel --workspace-concurrency",
    "yarn": "--cwd workspace",
    "bun": "-F --filter --cwd",
    "npx": "-p -w --package --workspace --prefix --registry",
    "uv": "-p -w --python --with --project --directory --package --extra --group --env-file --index",
    "uvx": "-p -w --python --with --from --index",
    "poetry": "-C -P --directory --project",
    "pipx": "--spec --python",
    "conda": "-n -p --name --prefix",
    "pixi": "-e --environment",
    "dotenv": "-e -v",
    "python": "-c -W -X",
    "node": "-e -p -r --eval --print --require --import --loader",
    "env": "-u -C --unset --chdir",
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --chdir",
    "doas": "-u -C",
    "time": "-f -o --format --output",
    "timeout": "-k -s --kill-after --signal",
    "exec": "-a",
    "xargs": "-a -d -E -I -L -n -P -s --max-args --max-procs --delimiter --arg-file",
    "nice": "-n --adjustment",
    "stdbuf": "-i -o -e",
    **dict.fromkeys(_SHELLS, "-o -O -eo -euo -euxo --rcfile"),
    **dict.fromkeys(_WINDOWS_SHELLS, "-ExecutionPolicy -WorkingDirectory"),
}
_VALUE_OPTIONS = {program: frozenset(options.split()) for program, options in _OPTIONS_WITH_A_VALUE.items()}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+\+?=")


def invocations(line: str, depth: int = 0) -> list[list[str]]:
    """Each program that a command line starts, with its arguments. `sudo git push` starts both `sudo` and `git`."""
    found = []
    for words in simple_commands(line):
        for _ in range(MAX_WRAPPERS):
            words = _from_the_program_on(words)
            if not words:
                break
            found.append(words)
            program = program_name(words[0])
            if script := _script_argument(program, words):
                if depth < MAX_NESTED_SHELLS:
                    found += invocations(script, depth + 1)
                break
            words = _wrapped_command(program, words)
    return found


def program_name(word: str) -> str:
    """A program without its folder, its version and its Windows ending: `/usr/bin/Git.exe` gives `git`."""
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    if name.endswith((".exe", ".cmd", ".bat")):
        name = name.rpartition(".")[0]
    if name.rstrip("0123456789.") in ("python", "pip"):
        return name.rstrip("0123456789.")
    return name.partition("@")[0]


def takes_a_value(program: str, option: str) -> bool:
    """Whether the next word is known to belong to this option."""
    return option in _VALUE_OPTIONS.get(program, ())


def is_assignment(word: str) -> bool:
    return "=" in word and bool(_ASSIGNMENT.match(word))


def starts_a_command(word: str) -> bool:
    """False for what may stand before the program: `then`, `!`, `FOO=1` and the like."""
    return word not in _KEYWORDS and not is_assignment(word)


def _from_the_program_on(words: list[str]) -> list[str]:
    for index, word in enumerate(words):
        if starts_a_command(word):
            return words[index:]
    return []


def _script_argument(program: str, words: list[str]) -> str:
    """The command line that a shell is given to run, as in `bash -lc "git push"`, if there is one."""
    if program == "eval":
        return " ".join(words[1:])
    if program in _SHELLS:
        script = _first_operand(program, words, 1)
        short_options = "".join(word for word in words[1:script] if word.startswith("-") and word[1:].isalpha())
        if "c" in short_options and script < len(words):
            return words[script]
    if program in _WINDOWS_SHELLS:
        for index, word in enumerate(words):
            if word.lower() in ("/c", "-c", "-command"):
                return " ".join(words[index + 1 :])
    return ""


def _wrapped_command(program: str, words: list[str]) -> list[str]:
    """The command that a program such as `sudo` or `uv run` starts. Most programs start none."""
    if program not in _WRAPPERS and program not in _RUNNING_SUBCOMMANDS:
        return []
    start = _first_operand(program, words, 1)
    if start < len(words) and words[start] in _RUNNING_SUBCOMMANDS.get(program, ()):
        return words[_first_operand(program, words, start + 1) :]
    only_looks_it_up = program == "command" and any(option.lower() == "-v" for option in words[1:start])
    if program not in _WRAPPERS or only_looks_it_up:
        return []
    if program == "timeout":
        start += 1  # the duration
    return words[start:]


def _first_operand(program: str, words: list[str], index: int) -> int:
    """Where the options that start at `index` end."""
    while index < len(words):
        if takes_a_value(program, words[index]):
            index += 2
        elif words[index].startswith("-"):
            index += 1
        else:
            break
    return index
