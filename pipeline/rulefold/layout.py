"""Where each layer lives, relative to a skill's output folder."""

MANIFEST = "manifest.json"  # beside the skills' folders
ROUTER = "SKILL.md"
INDEX = "RULES_INDEX.md"
INDEXES = "index"  # the sections' own indexes, in a large skill
ROUTING = "routing.json"
ROUTES = "ROUTES.md"  # in an installed skill with many lazy rules
GUIDE = "GUIDE.md"
NOTES = "NOTES.md"
CONTRACTS = "contracts"
RULES = "rules"


def rule_page(layer: str, rule_id: str) -> str:
    return f"{layer}/{rule_id}.md"


def page_part(path: str, number: int) -> str:
    """A page past what clients read whole goes on in further files."""
    return path if number == 1 else f"{path.removesuffix('.md')}.part{number}.md"
