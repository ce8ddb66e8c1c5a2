"""How the replies of the stop gate begin.

One client records such a reply as if the person had typed it, so the archive has to know them by their words.
"""

VIOLATIONS = "Before you stop, mend these:"
UNSEEN_RULES = "These rules apply to what you changed. Check the change against them before you stop."


def receipt_demand(command: str, receipt: str) -> str:
    return f"Before you stop, `{command} verify {receipt}` must pass."


def is_a_stop_reply(text: str) -> bool:
    demand, must_pass, _advice = text.partition("` must pass.")
    is_a_demand = bool(must_pass) and demand.startswith("Before you stop, `") and " verify " in demand
    return is_a_demand or text.startswith((VIOLATIONS, UNSEEN_RULES))
