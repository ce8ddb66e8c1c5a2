"""The manual's first steps, run as they are typed."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path

from helpers import REPOSITORY


def test_the_first_steps_work_for_a_lone_lead(project):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    section = (REPOSITORY / "docs/registry.md").read_text("utf-8").partition("## First steps")[2].partition("\n## ")[0]
    serve, settings, *steps = re.findall(r"```\w+\n(.*?)```", section.replace("8570", port), re.DOTALL)
    project.rule("web/a", "A-BODY", paths="'*.py'")
    project.write("rulefold.toml", settings + "timeout = 20\n")
    environment = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}

    command = ["bash", "-c", f"exec {serve.strip()} --port {port}"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout.readline().startswith("Serving at")
            subprocess.run(["bash", "-e", "-o", "pipefail", "-c", "".join(steps)], env=environment, check=True)
            reply = project.hook("PreToolUse", tool_name="Write", tool_input={"file_path": "a.py"})
            log = project.run("registry", "log").stdout
        finally:
            server.kill()
    assert "A-BODY" in str(reply)
    assert "systemMessage" not in reply
    assert "P-1 approved by lead (self-approved)" in log
