import json
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from rulefold.cli import cli

REPOSITORY = Path(__file__).parent.parent
CORPUS = REPOSITORY.parent / "shared" / "corpus"
COMMAND = [sys.executable, "-m", "rulefold"]


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def commit(message="Change"):
    git("init")
    git("add", "-A")
    git("commit", "-m", message)


class Project:
    """A folder in which tests write files and run the command line."""

    def __init__(self, root):
        self.root = root

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict | list):
            content = json.dumps(content, indent=2)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def rule(self, ref, body="Do the thing.", **fields):
        """Write `skills/<skill>/rules/<id>.md`. Field values are written as they are typed."""
        skill, rule_id = ref.split("/", 1)
        header = "".join(f"{key}: {value}\n" for key, value in ({"title": rule_id} | fields).items())
        return self.write(f"skills/{skill}/rules/{rule_id}.md", f"---\n{header}---\n\n{body}\n")

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def tree(self, folder="."):
        base = self.root / folder
        return {file.relative_to(base).as_posix(): file.read_bytes() for file in base.rglob("*") if file.is_file()}

    def run(self, *arguments, status=0, input=None):
        result = CliRunner().invoke(cli, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert status in (None, result.exit_code), result.output
        return result

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--format", "json", status=status).stdout)

    def errors(self, *arguments):
        """The errors of a command that must fail."""
        return [found for found in self.json(*arguments, status=1)["diagnostics"] if found["severity"] == "error"]

    def codes(self, *arguments, status=0):
        return [found["code"] for found in self.json(*arguments, status=status)["diagnostics"]]

    def hook(self, event, agent="claude", session="one", **fields):
        """The hook's reply to one event."""
        data = {"hook_event_name": event, "session_id": session, "cwd": str(self.root), **fields}
        return json.loads(self.run("hook", "--agent", agent, input=json.dumps(data)).stdout or "{}")
