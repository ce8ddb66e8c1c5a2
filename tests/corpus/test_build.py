"""Other people's handbooks build unedited. The oracle here scans lines, and shares no code with the parser."""

import json
import re
import shutil
from itertools import pairwise

import pytest
from helpers import Project
from skills_ref.validator import validate

from rulefold.base.tokens import count_tokens

pytestmark = pytest.mark.corpus

RULE_COUNTS = {"reference/skills": 93, "folders": 394, "monoliths/react-best-practices.md": 70}
FENCE = re.compile(r"(?ms)^[ >]*(`{3,})[^\n`]*\n.*?^[ >]*\1`*[ \t]*$")
VERDICT = r"(?:\*\*|#+ )[❌✅ ]*(?:Incorrect|Correct|Bad|Good|(?:Even b|B)etter|Wrong|Before|After|错误示例|正确示例)"
BARE_LABEL = re.compile(rf"{VERDICT}(?:(?: ?[(（:：]| - )(?:(?!\*\*).)*)?(?:\*\*)?:?")
BARE_LINKS = re.compile(r"(?:\W*(?:References?|参考)\W*)?(?:[-\s,]*(?:\[.*\]\(http\S+\)|https?://\S+))*")


@pytest.fixture(scope="module", params=RULE_COUNTS)
def built(request, corpus, tmp_path_factory):
    """The name of the input, its sources, and its build."""
    project = Project(tmp_path_factory.mktemp("corpus"))
    sources = corpus / request.param
    if sources.is_file():
        sources = project.root / "skills"
        (sources / "react").mkdir(parents=True)
        shutil.copy(corpus / request.param, sources / "react")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project.root)
        project.run("build", "--skills", sources)
    return request.param, sources, project.root / "build"


@pytest.fixture(scope="module")
def rules(built):
    """Each contract's path, its text, and the text that its author wrote below the title."""
    name, sources, out = built
    if name.endswith(".md"):
        handbook = next(sources.glob("*/*.md")).read_text(encoding="utf-8")
        bodies = re.findall(r"(?ms)^### \d+\.\d+ [^\n]*\n(.*?)(?=^### \d+\.\d+ |^---\n\n## )", handbook)
        refs = [rule["ref"] for rule in json.loads((out / "react/routing.json").read_bytes())["rules"]]
        pairs = zip((out / f"{ref.replace('/', '/contracts/')}.md" for ref in refs), bodies, strict=True)
    else:
        files = {
            (file.relative_to(sources).parts[0], re.sub(r"^(?:\d+-)+", "", file.name)): file
            for file in sources.glob("*/r*/**/*.md")
        }
        pairs = [
            (path, re.sub(r"(?s)\A---\n.*?\n---\n", "", files[path.parts[-3], path.name].read_text(encoding="utf-8")))
            for path in out.glob("*/contracts/*.md")
        ]
    return [(path, path.read_text(encoding="utf-8"), source) for path, source in pairs]


def comparable(line):
    """Without what a build may change: where links lead, and the level of headings."""
    return re.sub(r"\]\((?!http)[^)]*\)|[\[\]]|^#+ ", "", line.strip())


def prose_lines(source):
    lines = (line.strip() for line in FENCE.sub("", source).split("\n"))
    return [line for line in lines if not BARE_LABEL.fullmatch(line) and not BARE_LINKS.fullmatch(line)]


def labelled_examples(source):
    ends = [(0, ""), *((fence.end(), fence[0]) for fence in FENCE.finditer(source))]
    for (start, _), (end, code) in pairwise(ends):
        if re.match(VERDICT, source[start : end - len(code)].strip().rpartition("\n")[2]):
            yield code


def test_every_rule_is_built(built, rules):
    assert len(rules) == RULE_COUNTS[built[0]]


def test_no_prose_is_lost_from_a_contract(rules):
    lost = []
    for path, contract, source in rules:
        remaining = map(comparable, contract.split("\n"))  # an iterator, so that order counts
        wanted = prose_lines(source)
        assert wanted, path
        lost += [(path.name, line) for line in wanted if comparable(line) not in remaining][:1]
    assert lost == []


def test_no_labelled_example_is_left_in_a_contract(rules):
    examples = [(path.name, contract, code) for path, contract, source in rules for code in labelled_examples(source)]
    assert len(examples) > len(rules) / 2
    assert [name for name, contract, code in examples if code in contract] == []


def test_every_skill_is_a_valid_agent_skill(built):
    problems = {skill.name: validate(skill) for skill in built[2].iterdir() if (skill / "SKILL.md").exists()}
    assert problems == {skill.name: [] for skill in built[1].iterdir() if skill.is_dir()}


def test_both_token_engines_agree_on_every_file(built):
    texts = [file.read_text(encoding="utf-8") for file in built[2].rglob("*") if file.suffix in (".md", ".json")]
    assert len(texts) > 2 * RULE_COUNTS[built[0]]
    assert count_tokens(texts, "embedded") == count_tokens(texts, "tiktoken")
