import json
import shlex
import sys

import pytest
from helpers import commit


class Rulebook:
    """The skill `shop`, whose rules have examples, and the ways to draft for it."""

    def __init__(self, project):
        self.project = project

    @staticmethod
    def body(incorrect, correct="", language="ts", prose="Mind this."):
        parts = [prose, "**Incorrect:**", f"```{language}\n{incorrect}\n```"]
        if correct:
            parts += ["**Correct:**", f"```{language}\n{correct}\n```"]
        return "\n\n".join(parts)

    @property
    def timers(self):
        return self.body("const timer = setInterval(refreshCart, 500)", prose="Stop each `setInterval` that you start.")

    def draft(self, *flags):
        return self.project.json("draft", "shop", *flags)

    def keys(self, *flags):
        return {rule["ref"].removeprefix("shop/"): rule["keys"] for rule in self.draft(*flags)["drafted"]}

    def triggered(self, file, code):
        lines = code.split("\n")
        diff = f"--- /dev/null\n+++ b/{file}\n@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)
        self.project.run("build")
        found = json.loads(self.project.run("review", "--diff", "-", "--format", "json", input=diff).stdout)
        return {rule["ref"].removeprefix("shop/") for rule in found["rules"]}

    def history(self, *contents, file="src/f{}.ts"):
        """A root commit, and then one for each text."""
        commit()
        for number, content in enumerate(contents):
            self.project.write(file.format(number), f"{content}\n")
            commit()

    def replaying(self, *answers, before=""):
        """The flags for an agent that gives these answers in turn, and keeps the requests."""
        folder = self.project.root.parent
        script = folder / "agent.py"
        script.write_text(
            "import pathlib, sys\n"
            f"folder = pathlib.Path({str(folder)!r})\n"
            "number = len(list(folder.glob('request-*')))\n"
            "(folder / f'request-{number}').write_bytes(sys.stdin.buffer.read())\n"
            f"{before}\n"
            f"sys.stdout.buffer.write({answers!r}[number].encode())\n",
            encoding="utf-8",
        )
        return "--agent-command", shlex.join([sys.executable, str(script)])

    def requests(self):
        return [file.read_text("utf-8") for file in sorted(self.project.root.parent.glob("request-*"))]


@pytest.fixture
def book(project):
    return Rulebook(project)
