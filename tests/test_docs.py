import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import click
import jsonschema
import pytest
import yaml
from generate_docs import commands, generated
from helpers import REPOSITORY, commit, git
from publisher import publish_examples
from shop import open_shop

from rulefold.cli import cli
from rulefold.reports.schemas import schema

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text("utf-8"))


def shell(script, **variables):
    return subprocess.run(
        ["bash", "-ec", script],
        env=os.environ | {"PATH": PATH} | variables,
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    ).stdout


def test_generated_pages_are_current():
    assert [path for path, data in generated().items() if (REPOSITORY / path).read_bytes() != data] == [], (
        "run `make docs`"
    )


def test_every_command_has_help_and_a_page():
    manual = "".join(page.read_text("utf-8") for page in PAGES if page.name != "cli.md")
    for context in commands(click.Context(cli, info_name="rulefold")):
        assert context.command.help
        assert re.search(rf"(?:`|rulefold |registry |token |history ){context.info_name}\b", manual), (
            context.command_path
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_settings_are_valid(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", prose) if not (page.parent / link).exists()] == []
    for settings in blocks(page, "toml"):
        jsonschema.validate(tomllib.loads(settings), schema("settings"))


def anchors_of(page):
    """The names by which GitHub lets a link lead to a heading of the page."""
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1$", "", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.+)$", prose)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_headings_lead_to_headings(page):
    links = re.findall(r"\]\(([\w/.-]+\.md)?#([^)]+)\)", page.read_text("utf-8"))
    assert [(file, name) for file, name in links if name not in anchors_of(page.parent / file if file else page)] == []


def test_the_readme_leads_to_every_page():
    table = PAGES[0].read_text("utf-8").partition("## Manual")[2]
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in table] == []


def test_the_readmes_commands_for_your_own_project(project):
    open_shop(project)
    [commands] = [block for block in blocks(PAGES[0], "sh") if block.startswith("rulefold scan")]
    shell(commands)
    assert "RELEASE-1" in project.read(".agents/topics/releases.md")


def test_the_readmes_commands_for_other_peoples_skills(project, publisher):
    publish_examples(publisher)
    git("config", "--global", f"url.{publisher.url}.insteadOf", "https://github.com/supabase/agent-skills.git")
    [commands] = [block for block in blocks(PAGES[0], "sh") if block.startswith("rulefold add")]
    shell(commands, GIT_ALLOW_PROTOCOL="file")
    assert project.tree(".claude/skills/deploy") == publisher.tree("skills/deploy")


def test_the_readmes_figures_are_the_reports():
    summary = json.loads((REPOSITORY / "measurements/report.json").read_bytes())["summary"]
    for key in ("medianTokens", "allHandbooks"):
        assert f"{summary[key]:,.0f}" in PAGES[0].read_text("utf-8")


def test_the_readmes_real_repository_is_that_of_the_figures():
    rows = re.findall(r"(?m)^\|[^|]+\| ([\d,]+) \| ([\d,]+) \|$", PAGES[0].read_text("utf-8"))
    [start, task] = [f"{before} to {after}" for before, after in rows]
    assert f"| 2anki/server | adopt's own | {start} | {task} |" in (REPOSITORY / "docs/figures.md").read_text("utf-8")


def test_the_python_example(project):
    project.run("init")
    [example] = blocks(REPOSITORY / "docs/integration.md", "python")
    assert (
        "Keep the cause"
        in subprocess.run([sys.executable, "-c", example], check=True, capture_output=True, text=True).stdout
    )


def test_the_workflows_steps(project):
    for command in ("init", "build", "sync"):
        project.run(command)
    commit()
    steps = yaml.safe_load((REPOSITORY / "examples/github-actions.yml").read_bytes())["jobs"]["rules"]["steps"]
    shell(
        "\n".join(s["run"] for s in steps if s.get("run", "").startswith("rulefold")),
        BASE="HEAD",
        GITHUB_STEP_SUMMARY="out",
    )
    assert project.read("out").startswith("| Tokens |")


def test_shell_completion():
    words = shell("rulefold", _RULEFOLD_COMPLETE="bash_complete", COMP_WORDS="rulefold sync --ho", COMP_CWORD="2")
    assert words == "plain,--hooks\n"


def test_the_schemas_accept_real_files_and_refuse_wrong_ones(project):
    project.run("pack", "R3", "--out", REPOSITORY / "build", "--receipt", "r.json")
    headers = [
        yaml.safe_load(file.read_text("utf-8").split("---\n")[1]) for file in REPOSITORY.glob("skills/*/rules/[!_]*")
    ]
    real = {
        "frontmatter": headers,
        "manifest": [json.loads((REPOSITORY / "build/manifest.json").read_bytes())],
        "receipt": [json.loads(project.read("r.json"))],
    }
    for name, values in real.items():
        validator = jsonschema.Draft202012Validator(json.loads(project.run("schema", name).stdout))
        assert all(map(validator.is_valid, values))
        assert not validator.is_valid({"impact": "HUGE"})
