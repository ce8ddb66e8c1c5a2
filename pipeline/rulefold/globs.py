"""Path patterns."""


def split_outside_braces(text: str) -> list[str]:
    """Split a comma list, leaving `{a,b}` whole."""
    items, start, depth = [], 0, 0
    for index, char in enumerate(text):
        depth = max(depth + (char == "{") - (char == "}"), 0)
        if char == "," and not depth:
            items.append(text[start:index])
            start = index + 1
    return [item.strip() for item in (*items, text[start:]) if item.strip()]
