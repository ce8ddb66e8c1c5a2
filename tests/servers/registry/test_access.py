from collections import defaultdict

import pytest
from release.surface import Forms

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
    ("POST", "/proposals/{name}/decision"): ("approve", "/proposals/P-3/decision", {"approve": True, "reason": "Yes"}),
    ("POST", "/proposals/{name}/rollback"): ("propose", "/proposals/P-2/rollback", {"reason": "No"}),
    ("POST", "/proposals/{name}/withdrawal"): ("propose", "/proposals/{own}/withdrawal", {}),
    ("GET", "/log"): ("read", "/log", None),
    ("PUT", "/usage"): ("read", "/usage", {"machine": "a", "counts": []}),
    ("GET", "/usage"): ("read", "/usage", None),
}
PAGES = {
    ("GET", "/review"): "read",
    ("GET", "/review/rules"): "read",
    ("GET", "/review/docs/{path:path}"): "read",
    ("GET", "/review/log"): "read",
    ("GET", "/review/{name}"): "read",
    ("GET", "/review/{name}/files/{path:path}"): "read",
    ("GET", "/review/{name}/rollback"): "propose",
    ("POST", "/review/sign-in"): "read",
    ("POST", "/review/sign-out"): "read",
    ("POST", "/review/{name}/decision"): "approve",
    ("POST", "/review/{name}/rollback"): "propose",
    ("POST", "/review/{name}/withdrawal"): "propose",
}
REOPENED_FORMS = {
    ("GET", "/review/sign-in"): "read",
    ("GET", "/review/sign-out"): "read",
    ("GET", "/review/{name}/decision"): "read",
    ("GET", "/review/{name}/withdrawal"): "read",
}


@pytest.fixture
def own_proposals(team):
    """P-1 and P-2 are approved, and P-3 is open. This gives each role an open one too, or else someone else's."""
    team.approve(team.propose({"a/rules/a.md": "One."}))
    team.approve(team.propose({"a/rules/a.md": "Two."}, base=1))
    team.propose({"a/rules/c.md": "Text."})
    own = {role: team.propose({f"a/rules/{role}.md": "Text."}, role=role)["id"] for role in ("propose", "approve")}
    return defaultdict(lambda: "P-3", own)


def test_no_route_is_left_out_here():
    served = {
        (method, route.path)
        for router in (api.router, *pages.ROUTERS)
        for route in router.routes
        for method in route.methods
    }
    assert served == {*ROUTES, *PAGES, *REOPENED_FORMS, ("GET", "/health"), ("GET", "/review/style.css")}


def test_every_route_for_every_kind_of_caller(team, new_team, own_proposals):
    team.call("propose", "PUT", "/docs/notes/a", TEXT, 200)
    team.tokens |= {"unknown": "rf_nothing", "other": new_team().tokens["approve"]}
    for (method, _), (needed, path, body) in ROUTES.items():
        assert team.http.request(method, team.url + path, json=body).status_code == 401
        for role in team.tokens:
            target = path.format(role=role, own=own_proposals[role])
            reply = team.call(role, method, target, body, workspace=team.name, base=1, old=1)
            if role in ROLES[ROLES.index(needed) :]:
                assert reply.is_success, (method, path, role, reply.text)
            else:
                assert reply.status_code == (401 if role == "unknown" else 403), (method, path, role)
    for path in ("/docs/notes/a", "/history/notes/a", "/proposals/P-1"):  # its own workspace has none of these
        team.call("other", "GET", path, status=404)


def send_form(team, method, path, token, headers=None, name="P-3", **fields):
    """Sign in, and then ask for a page or send a form as a browser would."""
    team.http.cookies.clear()
    team.http.post(f"{team.url}/review/sign-in", data={"token": token})
    forms = Forms(team.http.get(f"{team.url}/review").text).found
    form = {"token": token, "verdict": "approve", "reason": "Yes", **forms.get("POST /review/sign-out", {})}
    path = path.replace("{name}", name).replace("{path:path}", f"skills/a/rules/{'c' if 'files' in path else 'a'}.md")
    data = form | fields if method == "POST" else None
    return team.http.request(method, f"{team.url}{path}?workspace={team.name}", data=data, headers=headers).status_code


def test_every_page_for_every_kind_of_caller(team, new_team, own_proposals):
    tokens = team.tokens | {"none": "", "other": new_team().tokens["approve"]}
    for (method, path), needed in (PAGES | REOPENED_FORMS).items():
        for role, token in tokens.items():
            if role in ROLES[ROLES.index(needed) :]:
                expected = 303 if method == "POST" or (method, path) in REOPENED_FORMS else 200
            elif role == "none":
                expected = 401
            else:
                expected = 403
            name = {"rollback": "P-2", "withdrawal": own_proposals[role]}.get(path.rpartition("/")[2], "P-3")
            assert send_form(team, method, path, token, name=name) == expected, (path, role)


def test_forms_from_other_sites_are_refused(team, own_proposals):
    token, decision = team.tokens["approve"], "/review/{name}/decision"
    assert send_form(team, "POST", decision, token, secret="") == 403
    for headers in ({"Origin": "http://example.invalid"}, {"Sec-Fetch-Site": "same-site"}):
        assert send_form(team, "POST", decision, token, headers) == 403
        assert send_form(team, "POST", "/review/sign-in", token, headers) == 403
    assert send_form(team, "GET", "/me", token) == 401
    assert team.call("read", "GET", "/proposals/P-3").json()["status"] == "open"


@pytest.mark.parametrize(
    "then", ["//example.invalid", "https://example.invalid/review", "/reviews", "/review/\r\nA: b"]
)
def test_signing_in_leads_only_to_our_own_pages(team, then):
    reply = team.http.post(f"{team.url}/review/sign-in", data={"token": team.tokens["read"], "then": then})
    assert reply.headers["location"] == "/review"


def test_a_token_is_no_cookie_and_a_cookie_no_token(team):
    for name in ("rulefold_token", "rulefold_session"):
        assert (
            team.http.get(f"{team.url}/review", headers={"Cookie": f"{name}={team.tokens['read']}"}).status_code == 401
        )
    team.http.post(f"{team.url}/review/sign-in", data={"token": team.tokens["read"]})
    team.tokens["cookie"] = team.http.cookies["rulefold_session"]
    team.call("cookie", "GET", "/me", status=401)


def test_oversized_bodies_are_refused(team):
    team.call("propose", "PUT", "/docs/notes/a", {"text": "x" * (3 << 20), "base": 0}, 413)
    chunked = team.http.put(f"{team.url}/docs/notes/a", content=iter([b" " * (1 << 20)] * 3))
    assert chunked.status_code == 413


def test_the_openapi_description(team):
    paths = team.http.get(f"{team.url}/openapi.json").json()["paths"]
    assert all(paths[path.replace(":path", "")][method.lower()]["security"] for method, path in ROUTES)
