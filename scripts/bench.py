"""Speed by the clock, as ratios between things that are measured side by side in one run.

usage: bench.py [PART...]
parts: release, peer, edit, watch, unchanged, reading, scale, hook, registry, scan, history

Each figure is the median of several runs that take turns. The exit status is 1 when a ratio misses its target.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench_builds import edit, generated_project, peer, reading, release, scale, unchanged, watch
from bench_history import write_history
from bench_registry import WORKSPACE, measure_registry, publishing
from timing import BARE, CORPUS, RULEFOLD, Result, Run, home_of, last_output, new_project, ratio, run, side_by_side


def hook(root: Path) -> Iterator[Result]:
    by_paths = {
        "delivers a rule": ("Write", {"file_path": "src/part7/a.ts"}),
        "unrelated edit": ("Write", {"file_path": "README.md"}),
        "guard denies": ("Bash", {"command": "tool7 --force"}),
    }
    yield from _hook_events(generated_project(root, 1000, guards=50), by_paths)

    code = "".join(f"export const cache{number} = await open(query, {number});\n" for number in range(150))
    by_content = {
        "2,000 patterns, unrelated edit": ("Write", {"file_path": "src/a.ts", "content": code}),
        "2,000 patterns, delivers a rule": ("Write", {"file_path": "src/a.ts", "content": f"{code}new Part7();\n"}),
    }
    yield from _hook_events(generated_project(root, 1000, guards=50, patterns=True), by_content)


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
        assert ("hookSpecificOutput" in last_output(folder)) == ("unrelated" not in name)
        yield ratio(f"hook / bare Python, 1,000 rules, {name}", own, bare, 4)


def registry(root: Path) -> Iterator[Result]:
    folder = generated_project(root, 1000, guards=50)
    with publishing(RULEFOLD, folder) as url:
        with open(folder / "rulefold.toml", "a") as settings:
            settings.write(f'\n[registry]\nurl = "{url}"\nworkspace = "{WORKSPACE}"\n')
        [asking] = _hook_events(folder, {"asks a registry, unrelated edit": ("Write", {"file_path": "README.md"})})
        assert not last_output(folder), "the hook did not reach the registry"
    yield asking._replace(target=None)

    loads = measure_registry(RULEFOLD, generated_project(root, 1000))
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
        clone = new_project(root)
        subprocess.run(["git", "clone", "--quiet", str(bundle), str(clone)], check=True)
        own, bare = side_by_side(7, partial(run, clone, [RULEFOLD, "scan"]), partial(run, clone, BARE))
        yield Result(f"scan in seconds, {bundle.stem}", f"{own.wall / bare.wall:.0f} times bare Python", own.wall, 2)


def history(root: Path) -> Iterator[Result]:
    importing = [RULEFOLD, "history", "import"]
    imports = {}
    for turns in (15_000, 150_000):
        folder = generated_project(root, 85, patterns=True)
        prose = write_history(home_of(folder), folder, turns)
        imports[turns] = run(folder, importing)
        assert f"Added {turns:,} turns" in last_output(folder)
    small, large = imports.values()
    detail = f"{large.wall:.1f} / {small.wall:.1f} s"
    yield Result("history import, 150,000 / 15,000 turns", detail, large.wall / small.wall, 11)
    yield Result("peak memory in MB, 150,000 turns", "", large.megabytes, 300)
    [archive] = home_of(folder).rglob("archive.sqlite")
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
        assert ("Nothing" in last_output(folder)) == (command == importing)
        yield ratio(f"{name} / bare Python", own, bare, 10)

    stats = run(folder, [RULEFOLD, "stats"])
    yield Result("stats in seconds", f"{stats.megabytes:.0f} MB", stats.wall, None)
    with open(folder / "rulefold.toml", "a") as settings:
        settings.write("\n[hooks]\nrecall = true\n")
    run(folder, [RULEFOLD, "sync", "--agent", "claude", "--hooks"])
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "new", "prompt": prose.text(20, 20)})
    recalling = partial(run, folder, [RULEFOLD, "hook", "--agent", "claude"], stdin=event)
    bare, own = side_by_side(21, partial(run, folder, BARE), recalling)
    yield ratio("prompt hook with recall / bare Python", own, bare, None)


def show(result: Result) -> None:
    bound, verdict = "no target", ""
    if result.target is not None:
        bound = f"{'at least' if result.at_least else 'at most'} {result.target:.3g}"
        verdict = "ok" if result.holds else "MISSED"
    print(f"{result.name:64} {result.value:7.2f}  {bound:14} {verdict:6} {result.detail}", flush=True)


def main() -> None:
    in_order = release, peer, edit, watch, unchanged, reading, scale, hook, registry, scan, history
    parts = {part.__name__: part for part in in_order}
    results = []
    with tempfile.TemporaryDirectory() as root:
        for name in sys.argv[1:] or parts:
            for result in parts[name](Path(root)):
                show(result)
                results.append(result)
    sys.exit(0 if all(result.holds for result in results) else 1)


if __name__ == "__main__":
    main()
