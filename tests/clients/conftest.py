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
mcp_optional_startup_grace_ms = 30000  # by default the first request does not wait for a slow MCP server
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
[projects."{project}"]
trust_level = "trusted"
"""


def claude_command(url, _home, _root):
    [binary] = MODULES.glob("@anthropic-ai/claude-code-*/claude")
    variables = [f"ANTHROPIC_BASE_URL={url}", "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"]
    return [*variables, binary, "--permission-mode", "acceptEdits", "--allowedTools", "Bash,Skill,mcp__rulefold", "-p"]


def codex_command(url, home, root):
    (home / ".codex").mkdir(exist_ok=True)
    (home / ".codex/config.toml").write_text(CODEX_CONFIG.format(url=url, project=root))
    binary = MODULES / ".bin/codex"
    return ["MOCK_KEY=dummy", binary, "exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust"]


def gemini_command(url, home, _root):
    (home / ".gemini").mkdir(exist_ok=True)
    (home / ".gemini/settings.json").write_text('{"security": {"auth": {"selectedType": "gemini-api-key"}}}')
    variables = ["GEMINI_API_KEY=dummy", f"GOOGLE_GEMINI_BASE_URL={url}", "GEMINI_CLI_TRUST_WORKSPACE=true"]
    return [*variables, MODULES / ".bin/gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p"]


def opencode_command(url, _home, _root):
    binary = min(MODULES.glob("opencode-linux-*/bin/opencode"))  # npm installs several builds, the plain one first
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"mock": {}},
    }
    config = json.dumps({"provider": {"mock": provider}})
    variables = [f"OPENCODE_CONFIG_CONTENT={config}", "OPENCODE_DISABLE_MODELS_FETCH=1"]
    return [*variables, binary, "run", "-m", "mock/mock"]


def qwen_command(url, home, _root):
    (home / ".qwen").mkdir(exist_ok=True)
    # With automatic memory, Qwen sends one more request after the last step.
    (home / ".qwen/settings.json").write_text('{"memory": {"enableManagedAutoMemory": false}}')
    variables = ["OPENAI_API_KEY=dummy", f"OPENAI_BASE_URL={url}/v1", "OPENAI_MODEL=mock"]
    return [*variables, MODULES / ".bin/qwen", "--auth-type", "openai", "--approval-mode", "yolo", "-p"]


def copilot_command(url, _home, _root):
    binary = min(MODULES.glob("@github/copilot-linux-*/copilot"))
    provider = [f"COPILOT_PROVIDER_BASE_URL={url}/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_OFFLINE=true"]
    # The model's name decides which tools it offers, and the last variable makes it trust the folder.
    return [*provider, "COPILOT_MODEL=claude-sonnet-4.5", "COPILOT_ALLOW_ALL=true", binary, "--allow-all-tools", "-p"]


# Each writes the client's own settings, if it needs any, and gives its variables and its command.
COMMANDS = {
    "claude": claude_command,
    "codex": codex_command,
    "gemini": gemini_command,
    "opencode": opencode_command,
    "qwen": qwen_command,
    "copilot": copilot_command,
}


def search_path(with_rulefold):
    folders = [str(Path(shutil.which("node")).parent), "/usr/bin", "/bin"]
    if with_rulefold:
        folders.insert(0, str(Path(sys.executable).parent))
    return os.pathsep.join(folders)


def converse(command, messages, folder):
    """Claude Code takes several messages only as a stream, each after the result of the last."""
    streaming = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    command = [*command, *streaming]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:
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

    def run(agent, *steps, prompts=("go",), cwd=".", with_rulefold=True, variables=(), flags=()):
        """`cwd` and the paths in the steps are both relative to the root of the project."""
        steps = [
            (kind, str(project.root / value) if kind in ("read", "write", "edit") else value, *text)
            for kind, value, *text in steps
        ]
        model = MockModel(agent, steps, lambda: {file.name for file in project.root.iterdir()})
        command = ["timeout", "120", "env", "-i", f"HOME={home}", f"PATH={search_path(with_rulefold)}"]
        command += [*variables, *COMMANDS[agent](model.url, home, project.root)]
        place = -1 if command[-1] == "-p" else len(command)  # the prompt must follow `-p`
        command[place:place] = flags
        try:
            if len(prompts) > 1:
                converse(command, prompts, project.root / cwd)
            else:
                subprocess.run([*command, *prompts], cwd=project.root / cwd, stdin=subprocess.DEVNULL, check=True)
        finally:
            model.shutdown()
            model.server_close()
        return model

    return run
