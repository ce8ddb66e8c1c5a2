"""What docs/architecture.md says of the code, beyond the direction of imports, which `make lint` checks."""

import ast
import re
from collections import defaultdict

from helpers import REPOSITORY

from rulefold.model.agents import AGENTS

PACKAGE = REPOSITORY / "pipeline/rulefold"
MODULES = {file.relative_to(PACKAGE).as_posix(): ast.parse(file.read_bytes()) for file in PACKAGE.rglob("*.py")}
WRITING_CALLS = {
    *("os.replace", "os.rename", "os.mkdir", "os.makedirs", "os.remove", "os.unlink", "os.rmdir", "os.utime"),
    *("write_bytes", "write_text", "mkdir", "unlink", "touch", "rmtree", "copyfile", "copytree"),
}


def writes(call):
    name = ast.unparse(call.func)
    if name.rpartition(".")[2] == "open":
        modes = [argument.value for argument in call.args if isinstance(argument, ast.Constant)]
        return any(re.fullmatch(r"[wax]b?\+?", str(mode)) for mode in modes)
    return name in WRITING_CALLS or name.rpartition(".")[2] in WRITING_CALLS


def test_the_manual_names_exactly_the_modules_that_write():
    writers = {
        path
        for path, tree in MODULES.items()
        if any(isinstance(node, ast.Call) and writes(node) for node in ast.walk(tree))
    }
    manual = (REPOSITORY / "docs/architecture.md").read_text("utf-8")
    section = manual.partition("## Who writes")[2].partition("\n## ")[0]
    assert writers == set(re.findall(r"(?m)^\| `([\w/]+\.py)`", section))


def test_no_two_types_share_a_name():
    homes = defaultdict(list)
    for path, tree in MODULES.items():
        names = [node.name for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
        aliases = [ast.unparse(node.targets[0]) for node in tree.body if isinstance(node, ast.Assign)]
        for name in (*names, *aliases):
            if re.fullmatch(r"_?[A-Z][a-z]\w*", name):
                homes[name.lstrip("_")].append(path)
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_only_an_agents_own_folder_has_its_name_in_code():
    """Docstrings, and so help texts, may give an agent as an example."""
    any_agent = re.compile(rf"(?i)\b(?:{'|'.join(AGENTS)})\b")
    found = []
    for path, tree in MODULES.items():
        docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        for node in ast.walk(tree):
            is_text = isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
            if is_text and any_agent.search(node.value) and not path.startswith("model/agents/"):
                found.append(f"{path}:{node.lineno}")
    assert found == []
