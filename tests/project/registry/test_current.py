"""What needs a server is in tests/servers/registry."""

import json
import os
import socket
import subprocess
import sys

from helpers import COMMAND

SLOW_MODULES = {"click", "msgspec", "urllib.request", "rulefold.model.hook_table"}


def imported_by_the_hook(project):
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(project.root)})
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "hook", "--agent", "claude"]
    environment = {"HOME": os.environ["HOME"], "RULEFOLD_TOKEN": "rf_dummy"}
    done = subprocess.run(command, input=event, env=environment, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_the_hook_loads_the_http_library_only_for_a_registry(project):
    project.rule("web/a", paths="'*.py'")
    project.run("sync", "--agent", "claude", "--hooks")
    imported = imported_by_the_hook(project)
    assert "rulefold.hooks.engine" in imported
    assert imported & {"urllib3", "http.client", "ssl", "typing", *SLOW_MODULES} == set()

    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        project.write("rulefold.toml", f'[registry]\nurl = "{url}"\nworkspace = "shop"\n')
        project.run("sync")
        imported = imported_by_the_hook(project)
    assert "urllib3" in imported
    assert imported & SLOW_MODULES == set()
