"""The skill folder that a split handbook becomes, for its author to edit."""

from rulefold.base.formats import dump_json
from rulefold.compiler.split.handbook import Split
from rulefold.compiler.split.rule_files import SplitRule


def skill_files(split: Split) -> dict[str, bytes]:
    """The sources, by their paths in the skill's folder."""
    files = {}
    if split.metadata:
        files["metadata.json"] = dump_json(split.metadata)
    for rule in split.rules:
        files[rule.path] = rule.text(comment=_suggested_edges(rule)).encode()
    for path, (text, _at) in split.background.items():
        files[path] = text.encode()
    return files


def _suggested_edges(rule: SplitRule) -> str:
    """A link to another rule hints at an edge, which the author may take or leave."""
    if rule.has_edges or not rule.linked_ids:
        return ""
    return f"reviewWith: {', '.join(rule.linked_ids)}"
