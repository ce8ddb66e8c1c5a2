"""The benchmarks of building, syncing and reading rules, in projects that look like a user's."""

import itertools
import json
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from synthetic import write_handbook
from timing import (
    BARE,
    CORPUS,
    REPOSITORY,
    RULEFOLD,
    Result,
    Run,
    cold,
    environment_of,
    last_output,
    new_project,
    ratio,
    run,
    side_by_side,
)

from rulefold.base.diagnostics import Position
from rulefold.markdown.frontmatter import split_frontmatter

FIRST_RELEASE = str(REPOSITORY / ".venv/first-release/bin/rulefold")
PEER = REPOSITORY / "scripts/peer/node_modules/.bin"
BUILD = [RULEFOLD, "build"]
REFERENCE = CORPUS / "reference/skills"

_NEW_COMPONENT = """\
import { useEffect, useState } from "react";

export function Orders({ customer }: { customer: Customer }) {
  const [orders, setOrders] = useState([]);
  useEffect(() => {
    const subscription = watchOrders(customer.id, setOrders);
    return () => subscription.close();
  }, [customer.id]);
  return <ul>{orders.map((order) => <li key={order.id}>{order.name}</li>)}</ul>;
}
"""


def generated_project(root: Path, rules: int, **options: int) -> Path:
    """A project whose rules are all lazy, each with globs of its own."""
    folder = new_project(root)
    write_handbook(folder / "skills/big", rules, paths=True, **options)
    return folder


def real_project(root: Path, skills: Path) -> Path:
    folder = new_project(root)
    shutil.copytree(skills, folder / "skills", copy_function=shutil.copyfile)
    return folder


def in_use(folder: Path) -> Path:
    """Make a project a git repository, with a real, hand-written CLAUDE.md of 3,000 tokens or so."""
    clone = folder.with_name("2anki")
    _git(folder, "clone", str(CORPUS / "projects/2anki.bundle"), str(clone))
    shutil.copyfile(clone / "CLAUDE.md", folder / "CLAUDE.md")
    shutil.rmtree(clone)
    _git(folder, "init")
    _git(folder, "add", ".")
    _git(folder, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "--message", "Start")
    return folder


def _git(folder: Path, *arguments: str) -> None:
    subprocess.run(["git", *arguments], cwd=folder, env=environment_of(folder), check=True, capture_output=True)


def release(root: Path) -> Iterator[Result]:
    folder = in_use(real_project(root, REFERENCE))
    now, then = side_by_side(11, partial(cold, folder, BUILD), partial(cold, folder, [FIRST_RELEASE, "build"]))
    yield ratio("cold build of the reference / the first release", now, then, 0.7)


def peer(root: Path) -> Iterator[Result]:
    ours = BUILD, [RULEFOLD, "sync", "--agent", "claude,codex,cursor,copilot"]
    theirs = [f"{PEER}/node", f"{PEER}/rulesync", "generate", "-t", "claudecode,codexcli,cursor,copilot", "-f", "rules"]
    cases = [
        ("the reference", real_project(root, REFERENCE), 0.7),
        ("85 generated rules", generated_project(root, 85), 0.7),
        ("the corpus's 394 rules", real_project(root, CORPUS / "folders"), None),
        ("1,000 generated rules", generated_project(root, 1000), 0.5),
    ]
    for name, folder, target in cases:
        _write_for_the_peer(in_use(folder))
        own, other = side_by_side(7, partial(cold, folder, *ours), partial(cold, folder, theirs))
        yield ratio(f"cold build and sync / rulesync, {name}", own, other, target)


def _write_for_the_peer(folder: Path) -> None:
    """The same rules as rulesync takes them. It owns CLAUDE.md, so that file's text becomes its root rule."""
    rules = folder / ".rulesync/rules"
    rules.mkdir(parents=True)
    (rules / "root.md").write_text(f'---\nroot: true\ntargets: ["*"]\n---\n{(folder / "CLAUDE.md").read_text()}')
    for file in folder.glob("skills/*/rules/**/[!_]*.md"):
        fields, body, _ = split_frontmatter(file.read_text(), Position(file.name))
        header = {"targets": ["*"], "description": fields.text("appliesWhen") or fields.text("title")}
        if paths := fields.values.get("paths"):
            header["globs"] = paths
        lines = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in header.items())
        (rules / "-".join(file.relative_to(folder / "skills").parts)).write_text(f"---\n{lines}---\n{body}")


def edit(root: Path) -> Iterator[Result]:
    thrice = new_project(root)
    for copy in ("a", "b", "c"):
        _write_distinct_copy(CORPUS / "folders", thrice / "skills", copy)
    cases = [
        ("the corpus's 394 rules", real_project(root, CORPUS / "folders"), None),
        ("1,182 real rules", thrice, 0.35),
        ("1,000 generated rules", generated_project(root, 1000), 0.35),
    ]
    for name, source, target in cases:
        folder = new_project(root)
        shutil.copytree(in_use(source), folder, dirs_exist_ok=True)
        run(folder, BUILD)
        edit_next_rule = _editor(folder)

        def build_after_an_edit(folder: Path = folder, edit_next_rule: Callable[[], None] = edit_next_rule) -> Run:
            edit_next_rule()
            result = run(folder, BUILD)
            assert ": 0 written" not in last_output(folder)
            return result

        again, whole = side_by_side(9, build_after_an_edit, partial(cold, source, BUILD))
        yield ratio(f"build after one edit / cold build, {name}", again, whole, target)


def _write_distinct_copy(skills: Path, to: Path, mark: str) -> None:
    """A copy in which a rule's paragraphs differ from the original's, so that no copy spares another any work."""
    for file in filter(Path.is_file, skills.rglob("*")):
        skill, *path = file.relative_to(skills).parts
        content = file.read_bytes()
        if len(path) > 1 and not file.name.startswith("_"):
            content = re.sub(rb"(?<=[^`\n-])(?=\n\n|\n```)", f" {mark}".encode(), content)
        copy = to.joinpath(f"{skill}-{mark}", *path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)


def _editor(folder: Path) -> Callable[[], None]:
    """A function that adds a sentence to another rule each time."""
    files = itertools.cycle(sorted(folder.glob("skills/*/rules/[!_]*.md"))[::37])

    def edit_next_rule() -> None:
        file = next(files)
        file.write_text(file.read_text() + "\nOne more sentence.\n")

    return edit_next_rule


def watch(root: Path) -> Iterator[Result]:
    folder = generated_project(root, 1000)
    [whole] = side_by_side(3, partial(cold, folder, BUILD))
    edit_next_rule, delays = _editor(folder), []
    options = {"cwd": folder, "env": environment_of(folder), "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*BUILD, "--watch"], **options) as watcher:
        assert watcher.stdout
        next(line for line in watcher.stdout if line.startswith("Watching"))
        for _ in range(9):
            time.sleep(0.3)
            start = time.perf_counter()
            edit_next_rule()
            next(line for line in watcher.stdout if line.startswith("Built"))
            delays.append(time.perf_counter() - start)
        watcher.terminate()
    delay = Run(statistics.median(delays), megabytes=0)
    yield ratio("from saving a rule to rebuilt / cold build, 1,000 rules", delay, whole, 0.1)


def unchanged(root: Path) -> Iterator[Result]:
    folder = generated_project(root, 85)
    run(folder, BUILD)
    for name in ("build", "check-generated"):
        own, bare = side_by_side(21, partial(run, folder, [RULEFOLD, name]), partial(run, folder, BARE))
        yield ratio(f"unchanged {name} / bare Python, 85 rules", own, bare, 8)


def reading(root: Path) -> Iterator[Result]:
    """The commands that an agent runs in a task, with a new component in the working tree."""
    folder = real_project(root, REPOSITORY / "skills")
    run(folder, BUILD, [RULEFOLD, "sync"])
    in_use(folder)
    (folder / "Orders.tsx").write_text(_NEW_COMPONENT)
    commands = {
        "index": ["index", "react"],
        "pack": ["pack", "react/effect-clean-up", "R1", "R12", "T3", "T4"],
        "review": ["review"],
    }
    for name, arguments in commands.items():
        bare, own = side_by_side(31, partial(run, folder, BARE), partial(run, folder, [RULEFOLD, *arguments]))
        assert "effect" in last_output(folder)
        yield ratio(f"{name} / bare Python, the example handbooks", own, bare, 9)


def scale(root: Path) -> Iterator[Result]:
    folders = generated_project(root, 10_000), generated_project(root, 1000)
    large, small = side_by_side(3, *(partial(cold, folder, BUILD) for folder in folders))
    yield ratio("cold build, 10,000 / 1,000 rules", large, small, 11)
    yield Result("peak memory in MB, 10,000 rules", "", large.megabytes, 500)
