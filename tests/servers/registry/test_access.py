import hmac

from rulefold.servers.registry import api, pages
from rulefold.servers.registry.access import ROLES

TEXT = {"text": "Text.", "base": 0}
# The least role that each route needs, and a request that is valid for it.
ROUTES = {
    ("GET", "/rules"): ("read", "/rules", None),
    ("GET", "/rules/files"): ("read", "/rules/files", None),
    ("GET", "/me"): ("read", "/me", None),
    ("GET", "/docs"): ("read", "/docs", None),
    ("GET", "/docs/{path:path}"): ("read", "/docs/notes/a", None),
    ("PUT", "/docs/{path:path}"): ("propose", "/docs/notes/{role}", TEXT),
    ("DELETE", "/docs/{path:path}"): ("propose", "/docs/notes/{role}", None),
    ("POST", "/rollback/{path:path}"): ("propose", "/rollback/notes/{role}", {"to": 1, "base": 2}),
    ("GET", "/history/{path:path}"): ("read", "/history/notes/a", None),
    ("GET", "/diff/{path:path}"): ("read", "/diff/notes/a", None),
    ("POST", "/proposals"): (
        "propose",
        "/proposals",
        {"changes": [{"path": "skills/a/rules/b.md", "base": 0, "content": "eA=="}]},
    ),
    ("GET", "/proposals"): ("read", "/proposals", None),
    ("GET", "/proposals/{name}"): ("read", "/proposals/P-1", None),
    ("POST", "/proposals/{name}/decision"): ("approve", "/proposals/P-1/decision", {"approve": True, "reason": "Yes"}),
    ("GET", "/log"): ("read", "/log", None),
    ("PUT", "/usage"): ("read", "/usage", {"machine": "a", "counts": []}),
    ("GET", "/usage"): ("read", "/usage", None),
}
PAGES = {
    ("GET", "/review"): "read",
    ("GET", "/review/{name}"): "read",
    ("POST", "/review/sign-in"): "read",
    ("POST", "/review/sign-out"): "read",
    ("POST", "/review/{name}/decision"): "approve",
}


def test_no_route_is_left_out_here():
    served = {
        (method, route.path)
        for router in (api.router, pages.router)
        for route in router.routes
        for method in route.methods
    }
    assert served == {*ROUTES, *PAGES, ("GET", "/health")}


def test_every_route_for_every_kind_of_caller(team, new_team):
    team.call("propose", "PUT", "/docs/notes/a", TEXT, 200)
    team.propose({"a/rules/a.md": "Text."})
    team.tokens |= {"unknown": "rf_nothing", "other": new_team().tokens["approve"]}
    for (method, _), (needed, path, body) in ROUTES.items():
        assert team.http.request(method, team.url + path, json=body).status_code == 401
        for role in team.tokens:
            reply = team.call(role, method, path.format(role=role), body, workspace=team.name, base=1, old=1)
            if role in ROLES[ROLES.index(needed) :]:
                assert reply.is_success, (method, path, role, reply.text)
            else:
                assert reply.status_code == (401 if role == "unknown" else 403), (method, path, role)
    for path in ("/docs/notes/a", "/history/notes/a", "/proposals/P-1"):  # its own workspace has none of these
        team.call("other", "GET", path, status=404)


def send_form(team, method, path, token, headers=None, **fields):
    form = {
        "token": token,
        "verdict": "approve",
        "reason": "Yes",
        "secret": hmac.new(token.encode(), b"form", "sha256").hexdigest(),
    }
    team.http.cookies.clear()
    url = f"{team.url}{path.format(name='P-1')}?workspace={team.name}"
    data = form | fields if method == "POST" else None
    headers = {"Cookie": f"rulefold_token={token}"} | (headers or {})
    return team.http.request(method, url, data=data, headers=headers).status_code


def test_every_page_for_every_kind_of_caller(team, new_team):
    team.propose({"a/rules/a.md": "Text."})
    tokens = team.tokens | {"none": "", "other": new_team().tokens["approve"]}
    for (method, path), needed in PAGES.items():
        for role, token in tokens.items():
            if role in ROLES[ROLES.index(needed) :]:
                expected = 200 if method == "GET" else 303
            elif role == "none":
                expected = 401
            else:
                expected = 403
            assert send_form(team, method, path, token) == expected, (path, role)


def test_forms_from_other_sites_are_refused(team):
    team.propose({"a/rules/a.md": "Text."})
    token, decision = team.tokens["approve"], "/review/{name}/decision"
    assert send_form(team, "POST", decision, token, secret="") == 403
    for headers in ({"Origin": "http://example.invalid"}, {"Sec-Fetch-Site": "same-site"}):
        assert send_form(team, "POST", decision, token, headers) == 403
        assert send_form(team, "POST", "/review/sign-in", token, headers) == 403
    assert send_form(team, "GET", "/me", token) == 401
    assert team.call("read", "GET", "/proposals/P-1").json()["status"] == "open"


def test_oversized_bodies_are_refused(team):
    team.call("propose", "PUT", "/docs/notes/a", {"text": "x" * (3 << 20), "base": 0}, 413)
    chunked = team.http.put(f"{team.url}/docs/notes/a", content=iter([b" " * (1 << 20)] * 3))
    assert chunked.status_code == 413


def test_the_openapi_description(team):
    paths = team.http.get(f"{team.url}/openapi.json").json()["paths"]
    assert all(paths[path.replace(":path", "")][method.lower()]["security"] for method, path in ROUTES)
