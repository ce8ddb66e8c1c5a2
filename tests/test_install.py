"""rulefold as users get it, away from this checkout and its environment."""

import ast
import os
import re
import shutil
import subprocess
import sys

import pytest
from helpers import REPOSITORY, commit, git
from tutorial import PAGE, real_outputs, shown_outputs

pytestmark = pytest.mark.install
# Taken before a test moves the home folder, which pip's own settings may be in.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(("TIKTOKEN", "MAKE", "PYTEST"))}


def run(*command, **options):
    subprocess.run(command, check=True, **{"env": ENVIRONMENT} | options)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the working tree's files."""
    folder = tmp_path_factory.mktemp("clone")
    listed = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=REPOSITORY
    )
    for path in filter(lambda path: (REPOSITORY / path).is_file(), listed.decode().split("\0")):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / path, folder / path)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        commit()
    return folder


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, clone, tmp_path_factory):
    """The folder of programs of a new environment, with a plain install from a wheel or from a git URL."""
    folder = tmp_path_factory.mktemp(request.param)
    run(sys.executable, "-m", "venv", folder / "venv")
    pip = folder / "venv/bin/pip"
    source = f"git+{clone.as_uri()}"
    if request.param == "wheel":
        run(pip, "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, clone)
        [source] = folder.glob("*.whl")
    run(pip, "install", "--quiet", source)
    return pip.parent


def test_the_tutorial(installed):
    page = PAGE.read_text("utf-8")
    assert real_outputs(page, installed) == shown_outputs(page)


def test_an_installed_copy(project, installed):
    rulefold = installed / "rulefold"
    for command in ("init", "build", "measure", "sync --hooks", "site --to site", "suggest time"):
        run(rulefold, *command.split(), env={"HOME": os.environ["HOME"]})
    assert {"AGENTS.md", "measurements/report.md", "site/site.js"} <= project.tree().keys()
    refused = subprocess.run([rulefold, "mcp"], capture_output=True, text=True)
    assert "rulefold[mcp]" in refused.stderr


def test_the_pre_commit_hooks(project, clone):
    for command in ("init", "build", "sync"):
        project.run(command)
    commit()
    command = [sys.executable, "-m", "pre_commit", "try-repo", clone, "--all-files"]
    project.rule("team/new", "See [it](gone.md).")
    project.rule("team/no-bad", violatedBy="[{pattern: BAD, instead: No., matches: BAD, passes: good}]")
    project.write("a.py", "BAD\n")
    git("add", "a.py")
    output = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True).stdout
    assert re.findall(r"(?m)^rulefold .*\.(\w+)$", output) == ["Failed", "Passed", "Failed", "Failed"]
    assert "a.py:1: team/no-bad" in output


def test_the_readmes_first_commands_in_a_fresh_clone(clone, tmp_path):
    run("git", "clone", "--quiet", clone, tmp_path / "fresh")
    commands = re.findall(r"(?s)```sh\n(make .*?)```", (clone / "README.md").read_text("utf-8"))[0]
    # The whole suite has a run of its own; one file shows that the command works here.
    run("bash", "-ec", commands, cwd=tmp_path / "fresh", env=ENVIRONMENT | {"PYTEST_ADDOPTS": "tests/test_shipped.py"})
    run("git", "diff", "--exit-code", cwd=tmp_path / "fresh")


def test_a_plain_install_is_light(installed):
    """With the bytecode that pip compiles, and without pip itself."""
    [packages] = installed.parent.glob("lib/*/site-packages")
    ours = [entry for entry in packages.iterdir() if not entry.name.startswith(("pip", "setuptools", "pkg_resources"))]
    files = [file for entry in ours for file in (entry, *entry.rglob("*")) if file.is_file()]
    assert sum(file.stat().st_size for file in files) <= 50_000_000


def test_a_plain_install_has_the_libraries_of_all_but_the_servers(installed):
    imported = set()
    for file in (REPOSITORY / "pipeline/rulefold").rglob("*.py"):
        if "servers" in file.parts:
            continue
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    of_extras = {"ast_grep_py", "sqlalchemy"}  # for syntax patterns, and for the commands that run a registry
    libraries = {name.partition(".")[0] for name in imported} - set(sys.stdlib_module_names) - of_extras
    run(installed / "python", "-c", f"import {', '.join(libraries)}")
