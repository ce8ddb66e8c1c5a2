# ruff: noqa: E501
import pytest

FORCE = """
  - command: 'git push.*--force(?!-with-lease)'
    deny: Use --force-with-lease.
    matches: git push --force
    passes: git push --force-with-lease
  - {event: PreToolUse, tool: Edit, pattern: '\\.lock$', action: remind, message: Regenerate it., matches: a.lock, passes: a}
  - {command: '^slow (a|a)+$', deny: Do not., matches: slow a, passes: fast}
"""


@pytest.fixture
def hooked(project):
    project.rule("team/sql", "SQL-BODY", impact="CRITICAL", paths="*.sql", requiresSelected="base")
    project.rule("team/base", "BASE-BODY")
    project.rule("team/py", "PY-BODY", paths="*.py", load="lazy")
    project.rule("team/always", "ALWAYS-BODY", paths="*.py", load="always")
    project.rule("team/git", "GIT-BODY", guard=FORCE)
    project.rule("team/design", "DESIGN-BODY", intent="design review, 설계", appliesWhen="DESIGN-CONDITION")
    project.run("sync", "--agent", "claude,codex,gemini", "--hooks")
    return project
