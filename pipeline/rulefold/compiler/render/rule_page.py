"""A rule's page: an opening that comes from its routing, and then the author's text."""

from rulefold.model.catalog import Entry


def rule_page(title: str, requires: str, body: str) -> str:
    """The page, with `requires` on a line of its own unless it is empty."""
    return (_opening(title, requires) + body).rstrip() + "\n"


def required_rules(entry: Entry) -> str:
    """The rules that a rule requires, as its page in a build names them."""
    return ", ".join(ref.seen_from(entry.skill) for ref in entry.requires_selected)


def authors_text(page: str, entry: Entry) -> str:
    """The `body` that a page of the build was made of.

    The opening is rendered again from the routing, and just that is taken off. So a line of the author's that looks
    like part of an opening stays.
    """
    opening = _opening(entry.title, required_rules(entry))
    if page.rstrip() == opening.rstrip():
        return ""
    return page.removeprefix(opening).rstrip()


def _opening(title: str, requires: str) -> str:
    if requires:
        return f"# {title}\n\nRequires: {requires}\n\n"
    return f"# {title}\n\n"
