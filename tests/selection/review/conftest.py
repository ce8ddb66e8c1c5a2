import pytest
from code_rules import write_rules
from helpers import commit


@pytest.fixture
def web(project):
    """A repository with the rules of `code_rules`, and an old violation in `src/old.ts`."""
    write_rules(project)
    project.write("src/old.ts", "".join(f"const line{n} = {n};\n" for n in range(20)) + "old().catch(() => {});\n")
    commit()
    return project
