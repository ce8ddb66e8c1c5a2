import pytest


@pytest.fixture
def team(project):
    project.rule("team/always", "ALWAYS-BODY", load="always")
    project.rule("team/sql", "LAZY-BODY See [it](other.md).", load="lazy", paths="*.sql", intent="schema design")
    project.rule("team/other", "SKILL-BODY")
    (project.root / "app").mkdir()
    project.sync = lambda *flags, **options: project.json("sync", "--project", "app", *flags, **options)
    return project
