"""Subjects that most tasks can do without, as headings name them, and the trigger that suits each."""

import re
from typing import NamedTuple

from rulefold.base.text import slug
from rulefold.model.topic import Triggers


class Subject(NamedTuple):
    name: str
    """Of the topic that gets its text."""
    heading: str
    """A pattern for whole words in a lower-case heading."""
    triggers: Triggers
    """Only the globs that match a file of the project are used."""
    is_about_wording: bool = False
    """Whether its prohibitions only say which words to avoid, so that a whole document on it may move with them."""


_TEST_FILES = (
    *("tests/", "test/", "__tests__/", "e2e/", "*.test.*", "*.spec.*"),
    *("*_test.*", "*_spec.rb", "test_*.py", "*Test.java", "*Tests.cs", "*Tests.swift"),
)
_MANIFESTS = (
    *("package.json", "pyproject.toml", "requirements*.txt", "Cargo.toml", "go.mod"),
    *("Gemfile", "composer.json", "pom.xml", "build.gradle*", "*.csproj", "mix.exs", "pubspec.yaml"),
)
_PIPELINES = (".github/workflows/", "/.gitlab-ci.yml", ".circleci/", "/Jenkinsfile", "/azure-pipelines.yml")

# The first that fits is taken, so the more particular ones come first.
SUBJECTS = (
    Subject(
        "reviews",
        r"(?:code|pr|pull request) reviews?|review(?:ing|ers?)"
        r"|review (?:guide\w*|checklist|process|comments)|^reviews?$",
        Triggers(condition="Reviewing a change, or answering a review."),
    ),
    Subject(
        "changelog",
        r"change ?logs?|changesets?|release notes?|news (?:fragments?|entr\w+)",
        Triggers(paths=("changelog*", "/CHANGES*", ".changeset/"), condition="Writing a changelog entry."),
    ),
    Subject(
        "releases",
        r"releas(?:e|es|ing)|publishing|version(?:ing| bumps?)|backport\w*|hotfix\w*",
        Triggers(commands=("git tag", "gh release"), condition="Preparing or publishing a release."),
    ),
    Subject(
        "deployment",
        r"deploy(?:s|ing|ments?)?|rollbacks?|runbooks?",
        Triggers(condition="Deploying, or changing how the project is deployed."),
    ),
    Subject(
        "ci",
        r"ci|ci/cd|continuous integration|github actions|quality gates?|static analysis|code scanning",
        Triggers(paths=_PIPELINES, commands=("git push",), condition="A check fails in CI."),
    ),
    Subject(
        "git",
        r"git|commit(?:s|ting)?|pull requests?|prs?|merg(?:e|ing)|pushing",
        Triggers(commands=("git commit", "git push", "gh pr")),
    ),
    Subject(
        "issues",
        r"(?:github|filing|creating|reporting|writing) (?:issues|bugs)|issue (?:track\w+|triage|labels?)|triag\w+",
        Triggers(commands=("gh issue",), condition="Filing or triaging an issue."),
    ),
    Subject(
        "troubleshooting",
        r"troubleshoot\w*|debugging|faq|common (?:issues|problems|errors)",
        Triggers(condition="A build, test or tool fails and the cause is not clear, or you are debugging."),
    ),
    Subject(
        "benchmarks",
        r"benchmark(?:s|ing)?|profiling",
        Triggers(condition="Measuring or improving performance."),
    ),
    Subject(
        "tool-setup",
        r"mcp (?:\w+ )?(?:set-?up|config\w*)|^mcp(?: servers?)?$|(?:ide|editor|one-time|first-time|machine) set-?up"
        r"|dev ?containers?|vs ?code",
        Triggers(condition="Setting up or repairing a development tool, such as an editor or an MCP server."),
    ),
    Subject(
        "background",
        r"philosophy|^(?:project )?(?:history|background|vision)$|roadmap|future (?:work|plans)",
        Triggers(condition="Designing a feature, or deciding whether something belongs in the project."),
    ),
    Subject(
        "voice",
        r"voice guide\w*|tone of voice|brand voice|copy(?:writing| guide\w*)|microcopy|ux writing",
        Triggers(condition="Writing or changing any text that users see."),
        is_about_wording=True,
    ),
    Subject("testing", r"tests?|testing", Triggers(paths=_TEST_FILES)),
    Subject(
        "documentation",
        r"docs|documentation",
        Triggers(
            paths=("docs/", "doc/", "documentation/", "/README*"),
            condition="Writing documentation, or changing behaviour that it describes.",
        ),
    ),
    Subject(
        "dependencies",
        r"dependenc(?:y|ies)",
        Triggers(paths=_MANIFESTS, condition="Adding, removing or upgrading a dependency."),
    ),
    Subject(
        "migrations",
        r"(?:database|db|schema) migrations?|^migrations?$",
        Triggers(paths=("migrations/", "migrate/", "alembic/"), condition="Changing the database's schema."),
    ),
    Subject(
        "translations",
        r"i18n|l10n|translations?|locali[sz]ation|internationali[sz]ation",
        Triggers(paths=("locales/", "locale/", "i18n/", "*.po"), condition="Adding or changing text that users see."),
    ),
)

_FOR_EVERY_TASK = re.compile(
    r"\b(?:safety|critical|important|mandatory|required reading|must|always|golden|essential|gotchas?|pitfalls?"
    r"|commands?|quick ?(?:start|reference)|start here|getting started|before you (?:start|begin)|tdd|test-driven"
    r"|every (?:task|change|session)|definition of done"
    r"|(?:hard|core|key|general|ground|absolute) (?:rules|principles|constraints))\b"
    r"|^\W*security\b|\bsecurity\W*$"
)
_BETWEEN_SUBJECTS = re.compile(r",| and | & | / | \+ ")
_LONGEST_HEADING_WORDS = 6
# "Adding a provider" names work that an agent can see in a request. "Adding a feature" is nearly any task.
_RECIPE = re.compile(r"(?i)(?:adding|creating|how to (?:add|create)) (?P<what>(?:an?|new) .{3,60})")
_ANY_WORK = re.compile(r"(?i)(?:an? )?(?:new )?(?:features?|functionality|code|files?|functions?|tests?|changes?)")


def is_for_every_task(heading: str) -> bool:
    return bool(_FOR_EVERY_TASK.search(heading.lower()))


def recipe_of(heading: str) -> Subject | None:
    """The subject of a section that tells how to add one kind of thing."""
    recipe = _RECIPE.fullmatch(heading)
    if not recipe or _ANY_WORK.fullmatch(recipe["what"]):
        return None
    what = re.sub(r"\b[A-Z][a-z]*\b", lambda word: word[0].lower(), recipe["what"]).rstrip(".:?")
    name = slug("adding " + re.sub(r"^(?:an? )?(?:new )?", "", what))
    return Subject(name, re.escape(heading), Triggers(condition=f"Adding {what}."))


def subject_of(heading: str) -> Subject | None:
    """The one subject that a heading is about. "Commits and pull requests" has one, and "Build and test" has none."""
    words = re.sub(r"\(.*?\)|[^\w\s,&/+-]", " ", heading.lower()).split()
    if len(words) > _LONGEST_HEADING_WORDS:
        return None
    found = {_subject_in(part.strip()) for part in _BETWEEN_SUBJECTS.split(" ".join(words)) if part.strip()}
    return found.pop() if len(found) == 1 else None


def _subject_in(words: str) -> Subject | None:
    return next(
        (subject for subject in SUBJECTS if re.search(rf"(?<![\w-])(?:{subject.heading})(?![\w-])", words)), None
    )
