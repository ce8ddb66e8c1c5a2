import pytest

from rulefold.base.globs import matches, rooted
from rulefold.model.agents import AGENTS


@pytest.mark.parametrize(
    ("globs", "inside", "outside"),
    [
        ("*.sql", "db/A.SQL", "a.sqlx"),
        ("src/*.ts", "src/a.ts", "lib/src/a.ts"),
        ("./Makefile", "Makefile", "lib/Makefile"),
        ("src/**", "src/a/b.c", "lib/src/a"),
        ("docs", "a/docs/b.md", "mydocs/a"),
        ("api/", "api/a/b", "api"),
        ("**/*.{ts,tsx}", "a.tsx", "a.js"),
        (r"app/\[id\]/*", "app/[id]/page.tsx", "app/i/page.tsx"),
        ("**/*.ts !**/*.test.ts", "a/b.ts", "a/b.test.ts"),
    ],
)
def test_the_dialect(globs, inside, outside):
    assert matches(globs.split(), inside)
    assert not matches(globs.split(), outside)


@pytest.mark.parametrize(
    ("agent", "header"),
    [
        ("claude", 'paths:\n  - "**/*.ts"\n  - "**/*.tsx"\n  - "src/**/*"\n  - "/a b.md"\n  - "!src/old/**/*"'),
        ("cursor", "globs: **/*.ts,**/*.tsx,src/**/*,a?b.md\nalwaysApply: false"),
        ("copilot", 'applyTo: "**/*.ts,**/*.tsx,src/**/*,a?b.md"'),
        ("antigravity", 'trigger: glob\nglobs: "**/*.ts,**/*.tsx,**/src/**/*,**/a?b.md"'),
    ],
)
def test_translation(agent, header):
    patterns = [one for glob in ("*.{ts,tsx}", "src/**", "./a b.md", "!src/old/**") for one in rooted(glob)]
    assert AGENTS[agent].rule_format.write_header(patterns) == header
