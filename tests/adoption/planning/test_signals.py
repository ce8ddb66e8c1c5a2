"""Which text the plan without a model dares to move."""

import pytest
from shop import bullets, open_shop


@pytest.fixture
def fate(project):
    """Where a piece of text goes, and why, when it stands in a section among text that would move."""

    def decide(text, heading="## Releases"):
        opening = f"# Shop\n\nA shop.\n\n{heading}\n\n{bullets('FILL', 30)}\n<!-- -->\n\n"
        project.write("CLAUDE.md", f"{opening}{text}\n")
        for path in ("src/app.py", "src/cart.py", "src/user.py", "src/shop.py", "tests/test_app.py", "docs/a.md"):
            project.write(path, "")
        last = project.json("adopt", "--dry-run")["items"][-1]
        return last["movesTo"], last["why"]

    return decide


@pytest.mark.parametrize(
    "text",
    [
        "Never tag by hand.",
        "- Tags are final. Do not move one.",
        "Don’t skip the notes.",
        "You must not sign with your own key.",
        "- No releases on Fridays.",
        "Use the script, not the web form.",
        "Tagging by hand is forbidden.",
        "Only the release manager may push a tag.",
        "Leave `VERSION` untouched.",
        "A major version requires sign-off from a maintainer.",
        "Customer names stay out of the notes.",
        "❌ Tagging by hand",
        "Never do any of the following.\n\n- Tag by hand",
        "**Never do these:**\n\n<!-- prettier-ignore -->\n- Tag by hand",
        "Avoid these:\n\n- Tagging by hand",
        "| Don't | Why |\n|---|---|\n| Tag by hand | It drifts |",
        "### What not to do\n\n- Tag by hand",
        "- Tag with the script.\n  - Never by hand.",
        "태그를 직접 만들지 마세요.",
        "禁止手动打标签。",
        "Nunca etiquetes a mano.",
    ],
)
def test_prohibitions_stay(fate, text):
    assert fate(text) == (None, "a prohibition")


@pytest.mark.parametrize(
    "text",
    [
        "Run `pnpm install` first.",
        "Check it:\n\n```sh\ncargo test --all\n```",
        "`uv run pytest -x` is quick.",
        "`./gradlew build` makes the jar.",
        "`make` compiles it.",
        "`./scripts/run-tests.sh` has the suite.",
    ],
)
def test_everyday_commands_stay(fate, text):
    assert fate(text) == (None, "a command to install, build or test")


@pytest.mark.parametrize(
    "text",
    [
        "IMPORTANT: the tag is signed.",
        "Always sign the tag.",
        "Ask before you tag.",
        "Never do this:\n\n> Tag by hand.",
        "My own steps are in @~/.claude/release.md too.",
        "Take a snapshot of prod first.",
        "The steps below take an hour.",
        "| Kind | Tag |\n|---|---|\n| Major | never by hand |\n| Patch | by the script |",
        "Every user-facing change gets a note.",
        "When the work is done, bump the version.",
        "1. Never tag by hand.\n2. Wait for the job.",
        "Always sign the tag.\n\nThis takes a minute.",
        "| Kind | Bump |\n|---|---|\n| Every new feature | minor |\n| Typo | patch |",
        "See [the guide][guide].\n\n[guide]: https://example.com",
        "<details>\n\nThe tag is signed.\n\n</details>",
        "<!-- BEGIN other tool -->\n\nThe tag is signed.\n\n<!-- END other tool -->",
        "### Security\n\nThe tag is signed.",
    ],
)
def test_in_doubt_text_stays(fate, text):
    assert fate(text)[0] is None


@pytest.mark.parametrize(
    ("heading", "topic"),
    [
        ("## 7. 🚀 Release process", ".agents/topics/releases.md"),
        ("## Versioning and publishing", ".agents/topics/releases.md"),
        ("## Commits", None),  # every task would read it, and nothing else makes up for that
        ("## Testing", ".claude/rules/topics/testing.md"),
        ("## Adding a New Payment Provider", ".agents/topics/adding-payment-provider.md"),
        ("## Adding a new feature", None),
        ("## Build and test", None),
        ("## Test commands", None),
        ("## Architecture", None),
        ("# Release tool guide", None),
        ("## Database migrations and the cache", None),
    ],
)
def test_a_heading_names_the_topic(fate, heading, topic):
    assert fate("If you don't see the tag, `git tag -l` lists them.", heading)[0] == topic


@pytest.mark.parametrize(
    ("path", "text", "moves"),
    [
        ("docs/release.md", "# Releases\n\n", True),
        ("docs/release.md", "# Releases\n\nNever publish from a laptop.\n\n", False),
        ("VOICE.md", '# Voice guide\n\nNever write "oops".\n\n', True),
        ("docs/style.md", "# Conventions\n\n", False),
        ("src/billing/README.md", "# Billing\n\nNever round twice.\n\n", True),
        ("src/billing/README.md", "# Billing\n\nNever run `git push --force`.\n\n", False),
        ("src/billing/README.md", "# Billing\n\nSee @../parser/NOTES.md too.\n\n", False),
    ],
)
def test_an_imported_document_moves_whole_or_not_at_all(project, path, text, moves):
    project.write(path, text + bullets("DOCUMENT", 30))
    open_shop(project, f"# Shop\n\nSee @{path}.\n")
    project.run("adopt")
    assert (f"@{path}" not in project.read("CLAUDE.md")) == moves


def test_a_sections_own_commands_are_triggers_too(project):
    steps = (
        "- Run `make release VERSION=1`, and see `release.yml`.\n\n```sh\n./scripts/release.sh --dry\nls dist\n```\n"
    )
    open_shop(project, f"# Shop\n\n## Releasing\n\n{bullets('RELEASE')}{steps}")
    project.run("adopt")
    assert "run `git tag`, `gh release`, `make release` or `./scripts/release.sh`;" in project.read("CLAUDE.md")
