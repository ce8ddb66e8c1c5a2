"""Where each layer lives, relative to a skill's output folder."""

MANIFEST = "manifest.json"  # beside the skills' folders
ROUTER = "SKILL.md"
INDEX = "RULES_INDEX.md"
ROUTING = "routing.json"
GUIDE = "GUIDE.md"
NOTES = "NOTES.md"
CONTRACTS = "contracts"
RULES = "rules"


def rule_page(layer: str, rule_id: str) -> str:
    return f"{layer}/{rule_id}.md"
