"""What needs a server is in tests/servers/registry."""

import subprocess
import sys

SLOW_MODULES = {"click", "dataclasses", "msgspec", "typing", "rulefold.model.hook_table"}
PRINT_NEW_IMPORTS = """
import sys
before = set(sys.modules)
import rulefold.project.registry.current
print(*set(sys.modules) - before)
"""


def test_the_hook_can_ask_a_registry_without_slow_imports():
    done = subprocess.run([sys.executable, "-c", PRINT_NEW_IMPORTS], capture_output=True, text=True, check=True)
    imported = set(done.stdout.split())
    assert "rulefold.project.registry.transport" in imported
    assert imported & SLOW_MODULES == set()
