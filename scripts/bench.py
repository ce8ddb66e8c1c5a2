"""Speed, as ratios between things that are measured side by side in one run.

usage: bench.py [PART...]     parts: peer, unchanged, watch, scale, hook, registry, scan, history
Each figure is the median of several runs that take turns. The exit status is 1 when a ratio misses its target.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bench_history import write_history
from bench_registry import WORKSPACE, measure_registry, publishing
from synthetic import write_handbook

RULEFOLD = str(Path(sys.executable).with_name("rulefold"))
PEER = Path(__file__).parent / "peer/node_modules"
CORPUS = Path(__file__).parents[2] / "shared/corpus"
BARE = [sys.executable, "-c", "pass"]
AGENTS = "claude,codex,cursor,copilot"


class Run(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


class Result(NamedTuple):
    name: str
    detail: str
    value: float
    target: float
    at_least: bool = False

    @property
    def holds(self) -> bool:
        return self.value >= self.target if self.at_least else self.value <= self.target


def run(folder: Path, *commands: list[str], stdin: str = "") -> Run:
    """The commands one after the other, with `folder` as their home too."""
    (folder / "stdin").write_text(stdin)
    environment = {"HOME": str(folder), "PATH": os.environ["PATH"]}
    start, cpu, peak = time.perf_counter(), 0.0, 0
    for command in commands:
        with open(folder / "stdin") as given, open(folder / "output", "w") as output:
            process = subprocess.Popen(command, cwd=folder, env=environment, stdin=given, stdout=output, stderr=output)
            _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            sys.exit(f"{command} failed:\n{(folder / 'output').read_text()}")
        cpu, peak = cpu + usage.ru_utime + usage.ru_stime, max(peak, usage.ru_maxrss)
    return Run(time.perf_counter() - start, cpu, peak / 1024)


def side_by_side(times: int, *trials: Callable[[], Run]) -> list[Run]:
    """The medians of each trial, over rounds in which the trials take turns."""
    rounds = [[trial() for trial in trials] for _ in range(times)]
    return [Run(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]


def project(root: Path, rules: int, **options: int) -> Path:
    folder = Path(tempfile.mkdtemp(dir=root))
    write_handbook(folder / "skills/big", rules, paths=True, **options)
    return folder


def cold(source: Path, *commands: list[str]) -> Run:
    """In a new copy: no output, and no cache."""
    with tempfile.TemporaryDirectory(dir=source.parent) as copy:
        shutil.copytree(source, copy, dirs_exist_ok=True)
        return run(Path(copy), *commands)


def peer(root: Path) -> Iterator[Result]:
    ours = [RULEFOLD, "build"], [RULEFOLD, "sync", "--agent", AGENTS]
    theirs = [
        f"{PEER}/.bin/node",
        f"{PEER}/.bin/rulesync",
        "generate",
        "-t",
        "claudecode,codexcli,cursor,copilot",
        "-f",
        "rules",
    ]
    for rules, target in ((85, 0.8), (1000, 0.5)):
        folder = project(root, rules)
        (folder / ".rulesync/rules").mkdir(parents=True)
        (folder / ".rulesync/rules/root.md").write_text('---\nroot: true\ntargets: ["*"]\n---\nRules.\n')
        for file in folder.glob("skills/big/rules/s*.md"):
            _, header, body = file.read_text().split("---\n", 2)
            fields = dict(line.split(": ", 1) for line in header.splitlines())
            header = f'targets: ["*"]\ndescription: {fields["appliesWhen"]}\nglobs: {fields["paths"]}\n'
            (folder / ".rulesync/rules" / file.name).write_text(f"---\n{header}---\n{body}")
        own, other = side_by_side(5, partial(cold, folder, *ours), partial(cold, folder, theirs))
        detail = f"{own.cpu:.2f} / {other.cpu:.2f} s; by the clock, {own.wall:.2f} / {other.wall:.2f} s"
        yield Result(f"cold build + sync / rulesync, {rules:,} rules, CPU", detail, own.cpu / other.cpu, target)


def unchanged(root: Path) -> Iterator[Result]:
    folder = project(root, 85)
    run(folder, [RULEFOLD, "build"])
    for name in ("build", "check-generated"):
        own, bare = side_by_side(21, partial(run, folder, [RULEFOLD, name]), partial(run, folder, BARE))
        yield Result(
            f"unchanged {name} / bare Python, 85 rules", _milliseconds(own.wall, bare.wall), own.wall / bare.wall, 8
        )


def watch(root: Path) -> Iterator[Result]:
    folder = project(root, 1000)
    [whole] = side_by_side(3, lambda: cold(folder, [RULEFOLD, "build"]))
    command, environment, delays = [RULEFOLD, "build", "--watch"], {"HOME": str(folder)}, []
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as watcher:
        assert watcher.stdout
        next(line for line in watcher.stdout if line.startswith("Watching"))
        for file in sorted(folder.glob("skills/big/rules/s*.md"))[:900:100]:
            time.sleep(0.3)
            start = time.perf_counter()
            file.write_text(file.read_text() + "\nOne more sentence.\n")
            next(line for line in watcher.stdout if line.startswith("Built"))
            delays.append(time.perf_counter() - start)
        watcher.terminate()
    delay = statistics.median(delays)
    yield Result(
        "from saving a rule to rebuilt / cold build, 1,000 rules",
        _milliseconds(delay, whole.wall),
        delay / whole.wall,
        0.1,
    )


def scale(root: Path) -> Iterator[Result]:
    folders = project(root, 10_000), project(root, 1000)
    large, small = side_by_side(3, *(partial(cold, folder, [RULEFOLD, "build"]) for folder in folders))
    yield Result(
        "cold build, 10,000 / 1,000 rules", f"{large.wall:.1f} / {small.wall:.1f} s", large.wall / small.wall, 11
    )
    yield Result("peak memory in MB, 10,000 rules", "", large.megabytes, 500)


def hook(root: Path) -> Iterator[Result]:
    by_paths = {
        "delivers a rule": ("Write", {"file_path": "src/part7/a.ts"}),
        "unrelated edit": ("Write", {"file_path": "README.md"}),
        "guard denies": ("Bash", {"command": "tool7 --force"}),
    }
    yield from _hook_events(project(root, 1000, guards=50), by_paths)

    code = "".join(f"export const cache{number} = await open(query, {number});\n" for number in range(150))
    by_content = {
        "2,000 patterns, unrelated edit": ("Write", {"file_path": "src/a.ts", "content": code}),
        "2,000 patterns, delivers a rule": ("Write", {"file_path": "src/a.ts", "content": f"{code}new Part7();\n"}),
    }
    yield from _hook_events(project(root, 1000, guards=50, patterns=True), by_content)


def _hook_events(folder: Path, events: dict[str, tuple[str, dict[str, str]]]) -> Iterator[Result]:
    run(folder, [RULEFOLD, "sync", "--agent", "claude", "--hooks"])
    for name, (tool, given) in events.items():

        def call(tool: str = tool, given: object = given) -> Run:
            event = {
                "hook_event_name": "PreToolUse",
                "session_id": str(time.time()),
                "tool_name": tool,
                "tool_input": given,
            }
            return run(folder, [RULEFOLD, "hook", "--agent", "claude"], stdin=json.dumps(event))

        bare, own = side_by_side(31, lambda: run(folder, BARE), call)
        assert ("hookSpecificOutput" in (folder / "output").read_text()) == ("unrelated" not in name)
        yield Result(
            f"hook / bare Python, 1,000 rules, {name}", _milliseconds(own.wall, bare.wall), own.wall / bare.wall, 4
        )


def registry(root: Path) -> Iterator[Result]:
    folder = project(root, 1000, guards=50)
    with publishing(RULEFOLD, folder) as url:
        with open(folder / "rulefold.toml", "a") as settings:
            settings.write(f'\n[registry]\nurl = "{url}"\nworkspace = "{WORKSPACE}"\n')
        [asking] = _hook_events(folder, {"asks a registry, unrelated edit": ("Write", {"file_path": "README.md"})})
        assert not (folder / "output").read_text(), "the hook did not reach the registry"
    print(f"  {asking.name}: {asking.value:.2f}; {asking.detail}")  # it has no target

    loads = measure_registry(RULEFOLD, project(root, 1000))
    for name, load in loads.items():
        print(
            f"  {name}: {load.rate:,.0f} requests/s; median {load.median_ms:.1f} ms, 99% within {load.slow_ms:.1f} ms"
        )
    own, empty = loads["GET /rules, unchanged"].rate, loads["GET /health"].rate
    yield Result(
        "unchanged GET /rules / empty route, 50 clients",
        f"{own:,.0f} / {empty:,.0f} a second",
        own / empty,
        1 / 3,
        at_least=True,
    )


def scan(root: Path) -> Iterator[Result]:
    """The one target in seconds, since it is about a person's patience. The ratio shows how fast the machine is."""
    for bundle in sorted(CORPUS.glob("projects/*.bundle")):
        clone = root / bundle.stem
        subprocess.run(["git", "clone", "--quiet", str(bundle), str(clone)], check=True)
        own, bare = side_by_side(7, partial(run, root, [RULEFOLD, "scan", str(clone)]), partial(run, root, BARE))
        yield Result(f"scan in seconds, {bundle.stem}", f"{own.wall / bare.wall:.0f} times bare Python", own.wall, 2)


def history(root: Path) -> Iterator[Result]:
    importing = [RULEFOLD, "history", "import"]
    imports = {}
    for turns in (15_000, 150_000):
        folder = project(root, 85, patterns=True).resolve()
        prose = write_history(folder, folder, turns)
        imports[turns] = run(folder, importing)
        assert f"Added {turns:,} turns" in (folder / "output").read_text()
    small, large = imports.values()
    detail = f"{large.wall:.1f} / {small.wall:.1f} s"
    yield Result("history import, 150,000 / 15,000 turns", detail, large.wall / small.wall, 11)
    yield Result("peak memory in MB, 150,000 turns", "", large.megabytes, 300)
    [archive] = folder.rglob("archive.sqlite")
    yield Result("the archive in MB, 150,000 turns", "", archive.stat().st_size / 2**20, 300)

    queries = {
        "a rare word": prose.words[5000],
        "the three commonest words": " ".join(prose.words[:3]),
        "a Korean word": prose.words[99],
        "a sentence that no passage holds whole": " ".join(prose.words[rank] for rank in (0, 2, 5, 20, 60, 300, 9000)),
    }
    trials = {"import with nothing new": importing}
    trials |= {f"search for {name}": [RULEFOLD, "history", "search", query] for name, query in queries.items()}
    for name, command in trials.items():
        bare, own = side_by_side(21, partial(run, folder, BARE), partial(run, folder, command))
        assert ("Nothing" in (folder / "output").read_text()) == (command == importing)
        yield Result(f"{name} / bare Python", _milliseconds(own.wall, bare.wall), own.wall / bare.wall, 10)

    stats = run(folder, [RULEFOLD, "stats"])
    print(f"  stats: {stats.wall:.1f} s, {stats.megabytes:.0f} MB")  # these two have no target
    with open(folder / "rulefold.toml", "a") as settings:
        settings.write("\n[hooks]\nrecall = true\n")
    run(folder, [RULEFOLD, "sync", "--agent", "claude", "--hooks"])
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "new", "prompt": prose.text(20, 20)})
    recalling = partial(run, folder, [RULEFOLD, "hook", "--agent", "claude"], stdin=event)
    bare, own = side_by_side(21, partial(run, folder, BARE), recalling)
    print(f"  prompt hook with recall / bare Python: {own.wall / bare.wall:.2f}; {_milliseconds(own.wall, bare.wall)}")


def _milliseconds(own: float, other: float) -> str:
    return f"{own * 1000:.0f} / {other * 1000:.0f} ms"


def show(result: Result) -> None:
    bound = f"{'at least' if result.at_least else 'at most'} {result.target:.3g}"
    verdict = "ok" if result.holds else "MISSED"
    print(f"{result.name:60} {result.value:7.2f}  {bound:14} {verdict:6} {result.detail}", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (peer, unchanged, watch, scale, hook, registry, scan, history)}
    results = []
    with tempfile.TemporaryDirectory() as root:
        for name in sys.argv[1:] or parts:
            for result in parts[name](Path(root)):
                show(result)
                results.append(result)
    sys.exit(0 if all(result.holds for result in results) else 1)


if __name__ == "__main__":
    main()
