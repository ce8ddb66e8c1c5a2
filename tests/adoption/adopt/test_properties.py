"""Any plan, on any mix of Markdown, loses no line and is undone exactly."""

import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from rulefold.adoption.adopt.moves import moves_of
from rulefold.adoption.adopt.proof import prove_nothing_lost
from rulefold.adoption.adopt.rewriting import rewritten_files
from rulefold.adoption.adopt.weighing import WeighedPlan
from rulefold.adoption.planning.checks import checked_plan
from rulefold.adoption.planning.instructions import read_instructions
from rulefold.adoption.planning.plan import STAY, AdoptionPlan, ItemDecision
from rulefold.adoption.planning.plan_file import dump_plan, load_plan
from rulefold.base.diagnostics import Report
from rulefold.base.settings import Settings
from rulefold.files.project_files import ProjectFiles
from rulefold.model.topic import Triggers

BLOCKS = [
    "# Title N",
    "## Section N",
    "### Part N",
    "Underlined N\n---",
    'Paragraph N with "quotes"\nand a second line.',
    "Lead-in N:",
    "**Bold N**",
    "- one N\n- two N\n  - nested N\n- three N",
    "* loose N\n\n* again N\n\n  more N",
    "1. first N\n2. second N",
    "| a N | b |\n|---|---|\n| c N | d |\n| e N | f |",
    "```sh\n# comment N\n\n\nrun N\n```",
    "    indented N",
    "> quote N",
    "---",
    "<!-- comment N -->",
    "<details>\n\nHidden N\n\n</details>",
    "[label]: https://example.com/N",
    "문단 N 입니다.",
]
TOPICS = {"one": Triggers(paths=("*.md",)), "two": Triggers(commands=("git tag",), condition='A "release" is due.')}


@given(st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=14), st.sampled_from(["\n", "\r\n"]), st.randoms())
def test_any_plan_keeps_every_line_and_every_item_whole(blocks, newline, random):
    text = "\n\n".join(block.replace("N", str(number)) for number, block in enumerate(blocks)) + "\n"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "CLAUDE.md").write_bytes(text.replace("\n", newline).encode())
        project = ProjectFiles(Path(folder))
        instructions = read_instructions(project, ["claude"], Report())
        decisions = {
            item.number: ItemDecision(STAY if item.fixed else random.choice([STAY, *TOPICS]), "by chance")
            for item in instructions.items
        }
        plan = AdoptionPlan(TOPICS, decisions).keeping({})
        assert checked_plan(load_plan(dump_plan(plan, instructions).encode(), "plan"), instructions) == plan

        moves = moves_of(plan, instructions)
        files = rewritten_files(moves, instructions)
        prove_nothing_lost(WeighedPlan(plan, moves, files, {}, {}), instructions, Settings())

    after = b"\n".join(({"CLAUDE.md": text.encode()} | files).values()).decode()
    lost = Counter(text.splitlines()) - Counter(after.splitlines())
    assert lost.keys() <= {"", "---"}
