"""Starts the pinned clients with an empty environment, a temporary home, a dummy key and a mock model."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import git
from mock_model import MockModel

MODULES = Path(__file__).parent / "node_modules"
CODEX_CONFIG = """
model_provider = "mock"
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
[projects."{project}"]
trust_level = "trusted"
"""


def client_command(agent, url, home, root):
    """The variables and the command, once the client's own settings are written."""
    if agent == "claude":
        [binary] = MODULES.glob("@anthropic-ai/claude-code-*/claude")
        variables = [
            f"ANTHROPIC_BASE_URL={url}",
            "ANTHROPIC_API_KEY=dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
        ]
        return [
            *variables,
            binary,
            "--permission-mode",
            "acceptEdits",
            "--allowedTools",
            "Bash,Skill,mcp__rulefold",
            "-p",
        ]
    (home / f".{agent}").mkdir(exist_ok=True)
    if agent == "codex":
        (home / ".codex/config.toml").write_text(CODEX_CONFIG.format(url=url, project=root))
        return [
            "MOCK_KEY=dummy",
            MODULES / ".bin/codex",
            "exec",
            "-s",
            "workspace-write",
            "--dangerously-bypass-hook-trust",
        ]
    (home / ".gemini/settings.json").write_text('{"security": {"auth": {"selectedType": "gemini-api-key"}}}')
    variables = ["GEMINI_API_KEY=dummy", f"GOOGLE_GEMINI_BASE_URL={url}", "GEMINI_CLI_TRUST_WORKSPACE=true"]
    return [*variables, MODULES / ".bin/gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p"]


def converse(command, messages):
    """Claude Code takes several messages only as a stream, each after the result of the last."""
    streaming = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    with subprocess.Popen([*command, *streaming], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:
        for text in messages:
            print(
                json.dumps({"type": "user", "message": {"role": "user", "content": text}}),
                file=client.stdin,
                flush=True,
            )
            next(line for line in client.stdout if json.loads(line)["type"] == "result")
        client.communicate()


@pytest.fixture
def run_client(project):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run these with `make clients`"
    git("init")
    home = Path(os.environ["HOME"])
    path = os.pathsep.join(
        [str(Path(sys.executable).parent), str(Path(shutil.which("node")).parent), "/usr/bin", "/bin"]
    )

    def run(agent, *steps, prompts=("go",)):
        steps = [
            (kind, str(project.root / value) if kind in ("read", "write", "edit") else value, *text)
            for kind, value, *text in steps
        ]
        model = MockModel(agent, steps, lambda: {file.name for file in project.root.iterdir()})
        command = ["timeout", "120", "env", "-i", f"HOME={home}", f"PATH={path}"]
        command += client_command(agent, model.url, home, project.root)
        try:
            if len(prompts) > 1:
                converse(command, prompts)
            else:
                subprocess.run([*command, *prompts], stdin=subprocess.DEVNULL, check=True)
        finally:
            model.shutdown()
            model.server_close()
        return model

    return run
