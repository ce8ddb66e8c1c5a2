"""Pin a release: record what it stores, and its public surface, for the tests in tests/release.

To pin a later release, install an untouched checkout of it, and run this script with that checkout's Python:

    git worktree add ../pinned COMMIT
    make -C ../pinned build
    ../pinned/.venv/bin/python scripts/record_release.py COMMIT

First add what the release has gained to the sources, events, commands and requests below. Commit the new folder
tests/release/COMMIT; the tests find it by themselves. Never record an earlier release again with later code, or edit
its folder: it stands for the files and the clients that users still have.

Each stored tree is one JSON file of path -> text, so that no agent loads its rules and no tool changes its bytes.
All the work is done in a temporary folder, with a home of its own.
"""

import argparse
import json
import os
import shutil
import sqlite3
import sys
import tempfile
import tomllib
from contextlib import chdir, closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from helpers import Project
from release import stored, surface
from release.stored import STORED_URL, TOKENS, WORKSPACE, Release

SETTINGS = """\
skills = "handbook"
out = "layers"
expand = "HIGH"
tokenizer = "embedded"
handbook_name = "HANDBOOK.md"
index_tokens = 5000

[examples]
bad = ["Fel"]
good = ["Rätt"]
short_code_lines = 8

[audit]
accepted = "audit-accepted.toml"

[audit.cues]
negation = ["nicht"]

[lint]
condition_chars = 120
router_tokens = 700
contract_tokens = 1000
levels = { unexpected-rule = "off" }

[measure]
dir = "reports"
audit_skill = ""
median_tokens = 3000
largest_tokens = 4000
one_load_saving = -200
all_phases_saving = -200
precision = 0.5
turns = 10
input_price = 2.0
cache_write_price = 2.5
cache_read_price = 0.2

[sync]
agents = ["claude", "codex", "gemini", "antigravity", "cursor", "copilot"]
always_tokens = 4000
router_rows = 10
require_route = false
command = "rulefold"

[hooks]
deny_first_write = "CRITICAL"
stop_gate = true
receipt = "receipt.json"
log = true

[registry]
url = ""
workspace = "shop"
timeout = 20.0
"""
MIGRATIONS = """\
---
title: Make migrations reversible
impact: CRITICAL
appliesWhen: Adding or changing a migration.
paths: ["*.sql"]
load: lazy
intent: schema design, migration plan
requiresSelected: name-constraints
reviewWith: service/set-timeouts
---

Give every migration a step that undoes it.

**Incorrect:**

```sql
DROP TABLE orders;
```

**Correct:**

```sql
ALTER TABLE orders RENAME TO orders_retired;
```
"""
CONSTRAINTS = """\
---
title: Name constraints
impact: LOW
appliesWhen: Adding a key or an index.
---

Name each constraint after its table and columns.

**Incorrect:**

```sql
ALTER TABLE orders ADD UNIQUE (number);
```
"""
PUSHES = """\
---
title: Keep shared history
impact: HIGH
appliesWhen: Pushing a branch.
load: always
guard:
  - command: 'git push.*--force(?!-with-lease)'
    action: deny
    instead: Use --force-with-lease.
    matches: ["git push --force origin main"]
    passes: ["git push --force-with-lease"]
---

Push with a lease, so that nobody’s commits are lost.
"""
TIMEOUTS = """\
---
title: Set time-outs
impact: MEDIUM
appliesWhen: Calling another service.
paths: ["src/**/*.{ts,tsx}", "!src/legacy/**"]
load: {default: lazy, gemini: always}
---

Give up on a request after 30 seconds.
"""
PACKAGES = """\
---
title: Pin packages
appliesWhen: Adding a dependency.
guard:
  - command: 'npm install'
    remind: Pass --save-exact.
    matches: ["npm install left-pad"]
    passes: ["npm test"]
---

Name one exact version of each package.
"""
TESTS = """\
---
title: Run the tests
appliesWhen: Finishing any change.
requiredOnCompletion: true
---

Run the tests before you finish.
"""
SCENARIO = {
    "id": "add-table",
    "prompt": "Add a table of refunds.",
    "files": ["db/refunds.sql"],
    "expectedSkills": ["database", "service"],
    "expectedSelected": {"database": ["reversible-migrations"]},
    "scopeDrift": {"expectedSkills": ["service"], "expectedSelected": {"service": ["set-timeouts"]}},
}
TIMEOUTS_FILE = "handbook/service/rules/02-set-timeouts.md"
SOURCES = {
    "rulefold.toml": SETTINGS,
    "CLAUDE.md": "# Shop\n\nPrices are in cents.\n",
    "AGENTS.md": "# Notes\r\n\r\nDates are in UTC.",
    ".claude/settings.json": """\
{
    "permissions": {"allow": ["Bash(make test)"]},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make lint"}]}]}
}
""",
    "drafts/old-timeouts.md": TIMEOUTS.replace("30 seconds", "10 seconds"),
    "handbook/database/metadata.json": {
        "title": "Database",
        "description": "Rules for schemas and migrations.",
        "scope": "SQL files.",
        "companions": [{"skill": "service", "mode": "required"}],
    },
    "handbook/database/routing-evals.json": {"scenarios": [SCENARIO]},
    "handbook/database/rules/01-reversible-migrations.md": MIGRATIONS,
    "handbook/database/rules/02-name-constraints.md": CONSTRAINTS,
    "handbook/service/metadata.json": {
        "title": "Service",
        "description": "Rules for the service's code.",
        "scope": "TypeScript, packages and branches.",
        "companions": [{"skill": "database", "mode": "conditional", "appliesWhen": "A query changes."}],
    },
    "handbook/service/rules/01-keep-shared-history.md": PUSHES,
    TIMEOUTS_FILE: TIMEOUTS,
    "handbook/service/rules/03-pin-packages.md": PACKAGES,
    "handbook/service/rules/04-run-the-tests.md": TESTS,
}
AUDIT = f"audit drafts/old-timeouts.md {TIMEOUTS_FILE}"

# These run in order in the stored project.
COMMANDS = [
    AUDIT,
    "build",
    "check-generated",
    "explain",
    "explain db/refunds.sql",
    "explain database/reversible-migrations",
    "graph",
    "import . --to imported",
    "index database --file db/refunds.sql",
    "init fresh",
    "lint",
    "measure",
    "pack database/reversible-migrations",
    "site --to site",
    "split layers/service/HANDBOOK.md --to parts",
    "stats",
    "suggest migration",
    "sync --check",
    "verify receipt.json",
]
# These run in order on the stored database, with the approver's token.
REGISTRY_COMMANDS = [
    "registry proposals",
    "registry proposals P-3",
    "registry search deploy",
    "registry get notes/deploys.md",
    "registry history notes/deploys.md",
    "registry diff notes/deploys.md 1 2",
    "registry put guides/shop.md CLAUDE.md --base 0 -m Start",
    "registry delete guides/shop.md --base 1",
    "registry rollback notes/deploys.md --to 1 --base 2",
    "registry stats --send",
    "registry doctor",
    "registry approve P-3 --reason Agreed",
    "registry pull",
    "registry put skills/service/rules/02-set-timeouts.md drafts/old-timeouts.md --base 2",
    "registry reject P-4 --reason Withdrawn",
    "registry push",
    "registry log",
    "registry token create --workspace shop --name guest --role read",
    "registry token list --workspace shop",
    "registry token revoke guest --workspace shop",
]
# These follow them: the token's name, the method, the target and the body.
NEW_FILE = {"path": "skills/service/rules/_notes.md", "base": 0, "content": "Tm90ZXMuCg=="}
COUNT = {"day": "2025-01-31", "ref": "service/set-timeouts", "event": "shown", "count": 3}
REQUESTS = [
    (None, "GET", "/health", None),
    (None, "GET", "/me", None),
    ("reader", "GET", "/me", None),
    ("reader", "GET", "/rules/files?version=1", None),
    ("reader", "GET", "/docs?q=deploy", None),
    ("reader", "GET", "/docs/notes/deploys.md?version=1", None),
    ("reader", "GET", "/docs/notes/absent.md", None),
    ("reader", "GET", "/history/notes/deploys.md", None),
    ("reader", "GET", "/diff/notes/deploys.md?old=1&new=2", None),
    ("reader", "PUT", "/docs/notes/new.md", {"text": "One.", "base": 0, "message": "Start"}),
    ("agent", "PUT", "/docs/notes/new.md", {"text": "One.", "base": 0, "message": "Start"}),
    ("agent", "PUT", "/docs/notes/new.md", {"text": "Stale.", "base": 0, "message": "Start"}),
    ("agent", "DELETE", "/docs/notes/new.md?base=1", None),
    ("agent", "POST", "/rollback/notes/new.md", {"to": 1, "base": 2, "message": "Undo"}),
    ("agent", "POST", "/proposals", {"changes": [NEW_FILE], "message": "Add notes"}),
    ("reader", "GET", "/proposals?status=open", None),
    ("reader", "GET", "/proposals/P-2", None),
    ("agent", "POST", "/proposals/P-5/decision", {"approve": True, "reason": "Mine"}),
    ("lead", "POST", "/proposals/P-5/decision", {"approve": False, "reason": "Not needed"}),
    ("reader", "GET", "/log", None),
    ("reader", "PUT", "/usage", {"machine": "desktop", "counts": [COUNT]}),
    ("reader", "GET", "/usage?since=2025-01-01", None),
]
MCP_CALLS = [
    ("list_skills", {}),
    ("index", {"skills": ["database"], "files": ["db/refunds.sql"]}),
    ("pack", {"refs": ["database/reversible-migrations"]}),
    ("read_rule", {"ref": "database/name-constraints"}),
    ("get_doc", {"path": "notes/deploys.md"}),
    ("search_docs", {"query": "deploy"}),
]


def conversation(agent):
    """Events as this client sends them."""
    prompt, before, after, stop = "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"
    shell, write = "Bash", "Write"
    if agent == "gemini":
        prompt, before, after, stop = "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"
        shell, write = "run_shell_command", "write_file"

    def run(command):
        return {"tool_name": shell, "tool_input": {"command": command}}

    def edit(path):
        if agent == "codex":
            patch = f"*** Begin Patch\n*** Add File: {path}\n+\n*** End Patch"
            return {"tool_name": "apply_patch", "tool_input": {"command": patch}}
        return {"tool_name": write, "tool_input": {"file_path": path}}

    # Gemini takes context only after a tool has run.
    advising = after if agent == "gemini" else before
    events = [
        ("SessionStart", {"source": "startup"}),
        (prompt, {"prompt": "Write a migration plan for refunds."}),
        (before, edit("db/refunds.sql")),
        (before, edit("db/refunds.sql")),
        (advising, edit("src/legacy/pay.ts")),
        (advising, edit("src/api/pay.ts")),
        (before, run("git push --force origin main")),
        (before, run("git push --force-with-lease")),
        (advising, run("npm install left-pad")),
        ("SessionStart", {"source": "compact"}),
        (stop, {}),
    ]
    return [{"hook_event_name": name, **fields} for name, fields in events]


def texts(project):
    return {path: data.decode() for path, data in sorted(project.tree().items())}


def changes(project, before):
    return {path: text for path, text in texts(project).items() if before.get(path) != text}


def save(release, name, value):
    text = json.dumps(value, indent=1, ensure_ascii=False) + "\n"
    (release.folder / f"{name}.json").write_bytes(text.encode())


def start_afresh(project):
    """Empty the project, which stays the working folder, and the state folder."""
    for entry in project.root.iterdir():
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink()
    shutil.rmtree(stored.state_folder(), ignore_errors=True)


def restore(release, project):
    start_afresh(project)
    release.restore(project, *stored.PROJECT_TREES)


def check_every_setting_is_used(schema, given):
    for key, one in schema.get("properties", {}).items():
        assert key in given, f"add `{key}` to SETTINGS"
        check_every_setting_is_used(one, given[key])


def record_definitions(release, project):
    schemas = surface.file_schemas(project)
    check_every_setting_is_used(schemas["settings"], tomllib.loads(SETTINGS))
    save(release, "schemas", schemas)
    save(release, "commands", surface.commands())
    save(release, "python", surface.python_api())


def record_project(release, project):
    for path, content in SOURCES.items():
        project.write(path, content)
    save(release, "sources", texts(project))

    before = texts(project)
    project.run("build")
    save(release, "build", changes(project, before))

    before = texts(project)
    project.run("sync", "--hooks", "--mcp")
    save(release, "synced", changes(project, before))

    before = texts(project)
    project.run(*AUDIT.split(), "--accept", "all", "--reason", "Uploads need longer")
    project.run("measure")
    project.run("pack", "database/reversible-migrations", "--receipt", "receipt.json", "--reason", "Only SQL changes")
    receipt = json.loads(project.read("receipt.json"))
    for skill in receipt["skills"].values():
        skill["verdicts"] = {rule: {"verdict": "PASS", "evidence": "db/refunds.sql:1"} for rule in skill["selected"]}
    project.write("receipt.json", receipt)
    project.run("site", "--to", "site")
    for path in project.tree("site"):
        if path != ".rulefold-files.json" and "pin-packages" not in path:
            (project.root / "site" / path).unlink()
    save(release, "records", changes(project, before))


def record_hooks(release, project):
    restore(release, project)
    (project.root / "receipt.json").unlink()
    recorded = {}
    for agent in ("claude", "codex", "gemini"):
        events = conversation(agent)
        recorded[agent] = [{"event": event, "reply": surface.hook_reply(project, agent, event)} for event in events]
    save(release, "hooks", recorded)


def create_tokens(project, database):
    """Make the tokens, and then give them the well-known values."""
    roles = {"lead": ["approve"], "agent": ["propose", "--agent"], "reader": ["read"], "revoked": ["read"]}
    for name, role in roles.items():
        made = project.json("registry", "token", "create", "--workspace", WORKSPACE, "--name", name, "--role", *role)
        real, dummy = stored.sha256(made["token"]), stored.sha256(TOKENS[name])
        with closing(sqlite3.connect(database)) as connection, connection:
            connection.execute("UPDATE tokens SET hash = ? WHERE hash = ?", (dummy, real))
            connection.execute("UPDATE decisions SET subject = ? WHERE subject = ?", (dummy[:12], real[:12]))
    project.run("registry", "token", "revoke", "revoked", "--workspace", WORKSPACE, "--reason", "Left the team")


def fill_registry(project, url):
    """P-1 is approved, P-2 is rejected and P-3 stays open."""

    def registry(token_name, *arguments):
        os.environ["RULEFOLD_TOKEN"] = TOKENS[token_name]
        project.run("registry", *arguments)

    def put(path, text, base, message):
        with surface.client(url, "agent") as http:
            http.put(f"/docs/{path}", json={"text": text, "base": base, "message": message}).raise_for_status()

    registry("agent", "push", "-m", "First rules")
    registry("lead", "approve", "P-1", "--reason", "Agreed")
    put("skills/service/rules/01-keep-shared-history.md", PUSHES.replace("deny", "remind"), 1, "Only remind")
    registry("lead", "reject", "P-2", "--reason", "It must be denied")
    put("skills/service/rules/02-set-timeouts.md", TIMEOUTS.replace("30 seconds", "45 seconds"), 1, "Wait longer")
    put("notes/deploys.md", "We deploy on Mondays.\n", 0, "Start")
    put("notes/deploys.md", "We deploy on Tuesdays.\n", 1, "Move the day")
    with surface.client(url, "reader") as http:
        http.put("/usage", json={"machine": "laptop", "counts": [COUNT]}).raise_for_status()
    shutil.rmtree(project.root / "handbook")
    registry("reader", "pull")


def record_state(release, project, url):
    project.hook("UserPromptSubmit", session="stored", prompt="Add refunds.")
    project.hook("PreToolUse", session="stored", tool_name="Write", tool_input={"file_path": "db/refunds.sql"})
    state = texts(Project(stored.state_folder()))
    for placeholder, name in stored.state_names(project, url).items():
        assert any(name in path.split("/") for path in state), f"the {placeholder} is stored under another name"
        state = {path.replace(name, f"{{{placeholder}}}"): text for path, text in state.items()}
    save(release, "state", state)
    save(release, "stats", project.json("stats"))


def record_registry(release, project, database):
    restore(release, project)
    create_tokens(project, database)
    with stored.serving(database) as url:
        before = texts(project)
        project.write("rulefold.toml", SETTINGS.replace('url = ""', f'url = "{url}"'))
        fill_registry(project, url)
        project.run("sync")
        save(release, "connected", stored.readdressed(changes(project, before), url, STORED_URL))
        record_state(release, project, url)
        with closing(sqlite3.connect(database)) as connection:
            (release.folder / "registry.sql").write_bytes("\n".join([*connection.iterdump(), ""]).encode())

        os.environ["RULEFOLD_TOKEN"] = TOKENS["lead"]
        save(release, "routes", surface.routes(url))
        save(release, "review", surface.review_pages(url))
        save(release, "mcp", {"calls": MCP_CALLS, **surface.mcp(MCP_CALLS)})

        restore(release, project)
        release.connect(project, url)
        release.restore_state(project, url)
        outputs = {command: surface.json_output(project, command) for command in REGISTRY_COMMANDS}
        requests = [dict(zip(("token", "method", "target", "body"), one, strict=True)) for one in REQUESTS]
        exchanges = [{"request": request, "answer": surface.http_answer(url, request)} for request in requests]
        save(release, "registry-outputs", {"commands": outputs, "exchanges": exchanges})
        with surface.client(url, "reader") as http:
            save(release, "rules-after-approval", http.get("/rules").json())


def record_outputs(release, project):
    restore(release, project)
    release.restore_state(project)
    save(release, "outputs", {command: surface.json_output(project, command) for command in COMMANDS})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("commit", help="The release's short commit id, which names the folder.")
    release = Release(parser.parse_args().commit)
    if release.folder.exists():
        parser.error(f"{release.folder} is already recorded")
    release.folder.mkdir()

    with tempfile.TemporaryDirectory() as temporary:
        base = Path(temporary).resolve()
        project, database = Project(base / "project"), base / "registry.db"
        project.root.mkdir()
        for name in ("XDG_CACHE_HOME", "XDG_STATE_HOME", "RULEFOLD_TOKEN", "RULEFOLD_LOG"):
            os.environ.pop(name, None)
        os.environ.update(HOME=str(base / "home"), RULEFOLD_DB=f"sqlite:///{database}")
        with chdir(project.root):
            record_definitions(release, project)
            record_project(release, project)
            record_hooks(release, project)
            record_registry(release, project, database)
            record_outputs(release, project)
        for file in release.folder.iterdir():
            assert base.name not in file.read_text(encoding="utf-8"), f"{file.name} holds a temporary path"


if __name__ == "__main__":
    main()
