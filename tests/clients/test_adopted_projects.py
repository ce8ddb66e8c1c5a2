"""What the real clients send from an adopted repository of the corpus."""

import json
import re

import pytest
from helpers import git
from shop import plan_for

from rulefold.base.tokens import tokens_in

pytestmark = pytest.mark.clients

# By itself, adopt finds workers-sdk fine as it is, so the test gives it a plan.
WORKERS_TOPICS = """
[topics.repository-map]
appliesWhen = "Looking for the package that owns a feature."
[topics.development-features]
paths = ["packages/vitest-plugin/"]
whenCommand = ["touch feature"]
"""


def adopt(project, corpus, name, agent):
    git("init")
    git("pull", str(corpus / f"projects/{name}.bundle"))
    for settings in (".claude/settings.json", ".mcp.json"):  # they would start other people's scripts
        (project.root / settings).unlink(missing_ok=True)
    flags = ["--agent", agent]
    if name == "workers-sdk":
        features = "development feature|assess its impact|update shared conf|add coverage at|document intentional"
        marks = {"repository-map": r"\n\| \| ", "development-features": features}
        flags += ["--plan", project.write("../plan.toml", plan_for(project, WORKERS_TOPICS, *flags, **marks))]
    return project.json("adopt", *flags)


def text_of(request):
    """Every string in a request."""

    def strings(value):
        if isinstance(value, str):
            return [value]
        if isinstance(value, dict):
            value = list(value.values())
        return [text for child in value for text in strings(child)] if isinstance(value, list) else []

    return "\n".join(strings(json.loads(request)))


def telling_lines(text):
    body = re.sub(r"(?s)\A---\n.*?\n---\n", "", text)
    return [line.strip() for line in body.splitlines() if len(line.strip()) > 30]


@pytest.mark.parametrize(("name", "agent"), [("2anki", "claude"), ("workers-sdk", "codex")])
def test_the_essentials_are_sent_at_start_and_each_moved_rule_is_one_read_away(
    project, corpus, run_client, name, agent
):
    items = adopt(project, corpus, name, agent)["items"]
    pages = sorted({item["document"] or item["movesTo"] for item in items if item["movesTo"]})
    assert len(pages) >= 2
    first, *later = map(text_of, run_client(agent, *(("read", page) for page in pages)).requests)

    essentials = json.loads((corpus / "projects/expected.json").read_bytes())[name]["essentials"]
    assert [text for text in essentials if text not in first] == []
    for page, request in zip(pages, later, strict=True):
        lines = telling_lines(project.read(page))
        assert f"`{page}`" in first
        assert [line for line in lines if line not in request] == []
        assert max(lines, key=len) not in first

    # What is sent of the project is told by its lines, taken from every Markdown file and not only from scan's list.
    own_lines = {line for file in project.root.rglob("*.md") for line in file.read_text("utf-8").splitlines()}
    sent = [line for line in first.splitlines() if line in own_lines]
    sent_tokens = tokens_in(re.sub(r"\n{3,}", "\n\n", "\n".join(sent)))
    start = project.json("scan", "--agent", agent)["agents"][agent]["start"]
    print(f"{agent}: scan says {start}, and the client sent {sent_tokens}")
    assert start == pytest.approx(sent_tokens, rel=0.05)


def test_claude_loads_a_topic_for_its_paths_without_hooks(project, corpus, run_client):
    adopt(project, corpus, "2anki", "claude")
    template = next(project.root.glob("src/services/EmailService/templates/*.html"))
    template.write_text("<p>")
    line = max(telling_lines(project.read(".claude/rules/topics/email-template.md")), key=len)
    requests = run_client("claude", ("read", template)).requests
    assert [text_of(request).count(line) for request in requests] == [0, 1]


@pytest.mark.parametrize(
    ("name", "agent", "page", "step"),
    [
        ("2anki", "claude", "src/lib/ankify/FEATURE.md", ("write", "src/lib/ankify/new.ts")),
        ("2anki", "claude", ".claude/rules/topics/ci.md", ("shell", "true && git -C . push")),
        ("workers-sdk", "codex", ".agents/topics/development-features.md", ("write", "packages/vitest-plugin/new.ts")),
        ("workers-sdk", "codex", ".agents/topics/development-features.md", ("shell", "touch feature")),
    ],
)
def test_with_hooks_a_topic_arrives_when_its_path_or_command_comes_up(
    project, corpus, run_client, name, agent, page, step
):
    adopt(project, corpus, name, agent)
    project.run("sync", "--agent", agent, "--hooks")
    line = max(telling_lines(project.read(page)), key=len)
    requests = run_client(agent, ("shell", "echo git push"), step, step).requests
    assert [text_of(request).count(line) for request in requests] == [0, 0, 1, 1]
