"""A comparison with a recording, which allows additions and nothing else."""


def breaks(recorded, current, at=""):
    """Each removal or change, in words. A recorded null stands for any value."""
    if isinstance(recorded, dict) and isinstance(current, dict):
        found = []
        for key, value in recorded.items():
            if key in current:
                found += breaks(value, current[key], f"{at}/{key}")
            else:
                found.append(f"{at}/{key} is gone")
        for key, value in current.items():
            if key not in recorded and isinstance(value, dict) and value.get("required") is True:
                found.append(f"{at}/{key} is new, and required")
        return found
    if isinstance(recorded, list) and isinstance(current, list) and len(recorded) == len(current):
        return breaks(dict(enumerate(recorded)), dict(enumerate(current)), at)
    if recorded is None or recorded == current:
        return []
    return [f"{at} was {recorded!r}, and is {current!r}"]


def assert_kept(recorded, current, at=""):
    found = breaks(recorded, current, at)
    assert not found, "\n".join(found)


def as_set(values):
    """A form in which members may be added, and have no order."""
    return dict.fromkeys(map(str, values), True)


def shape(value, at=""):
    """The type at each path of a JSON value, such as {".rules[].ref": "text"}."""
    if isinstance(value, dict):
        kind, children = "object", [(f"{at}.{key}", child) for key, child in value.items()]
    elif isinstance(value, list):
        kind, children = "list", [(f"{at}[]", child) for child in value]
    else:
        kind, children = {str: "text", bool: "boolean", int: "number", float: "number"}.get(type(value)), []
    found = {at or ".": kind}
    for path, child in children:
        for child_path, child_kind in shape(child, path).items():
            found[child_path] = found.get(child_path) or child_kind
    return found
