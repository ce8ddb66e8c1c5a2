"""A made-up project with always-on instructions and a history, for the tests of `scan` and `adopt`."""

import re

from helpers import commit


def bullets(mark, count=14):
    """Harmless list items that are long enough to be worth moving. Each holds its mark and number."""
    return "".join(
        f"- {mark}-{number}: the blue ledger has one line for stage {number}, with the date and a tally of crates.\n"
        for number in range(1, count + 1)
    )


ENTRY = f"""# Shop

A web shop. The parser is described in @src/parser/NOTES.md today.

## Commands

- Install with `npm install`, and run `npm test`.

## Releases

{bullets("RELEASE")}- Never publish from a laptop.

## Commits

{bullets("COMMIT", 30)}
## Billing

{bullets("BILLING")}- Prices are kept in `src/billing/`.

## Naming

{bullets("NAMING")}"""
NOTES = f"# Parser\n\n{bullets('PARSER')}"
FOLDERS = ["cart", "cart", "cart", "search", "search", "search", "search", "parser", "billing"]


def open_shop(project, entry=ENTRY, name="CLAUDE.md"):
    project.write(name, entry)
    project.write("src/parser/NOTES.md", NOTES)
    for folder in FOLDERS:
        project.write(f"src/{folder}/main.js", "")
    commit("Start")
    for number, folder in enumerate(FOLDERS):
        project.write(f"src/{folder}/main.js", f"// {number}\n")
        commit(f"Change the {folder}")
    return project


def files_of(project):
    return {path: data for path, data in project.tree().items() if not path.startswith(".git/")}


def start_text(project, agent="claude"):
    """The files that `explain` says the agent loads at start."""
    loads = project.json("explain", "--agent", agent)["loads"]
    return "\n".join(project.read(one["file"]) for one in loads if one["when"] == "start")


def plan_for(project, topics, *agents, **marks_by_topic):
    """A plan that moves the items which hold a mark. It is written from the request alone, as an agent would."""
    request = project.run("adopt", "--print-request", *agents).stdout
    lines = [re.search(r'basis = "\w+"', request)[0], topics, "[items]"]
    for number, text in re.findall(r"(?m)^\[(\d+)\] (.*(?:\n\|.*)*)", request):
        goes_to = next((topic for topic, mark in marks_by_topic.items() if re.search(mark, text)), "stay")
        lines.append(f'{number} = {{ to = "{goes_to}", why = "so planned" }}')
    return "\n".join(lines) + "\n"
