import json

import pytest


@pytest.fixture
def routed(project):
    """Builds, and gives the routing of the skill `io` by rule id."""

    def build():
        project.run("build")
        rules = json.loads(project.read("build/io/routing.json"))["rules"]
        return {rule["ref"].removeprefix("io/"): rule for rule in rules}

    return build


@pytest.fixture
def contract(project):
    """Builds a rule from blocks of Markdown, and gives its contract below the title."""

    def build(*blocks):
        project.rule("io/close", "\n\n".join(blocks))
        project.run("build")
        return project.read("build/io/contracts/close.md").removeprefix("# close\n").strip("\n")

    return build
