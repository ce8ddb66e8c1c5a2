"""The review pages. The cookie is good for these alone: the JSON routes never read it."""

import hmac
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from rulefold.servers.registry import bodies, proposals
from rulefold.servers.registry.access import Caller
from rulefold.servers.registry.api import Engine
from rulefold.servers.registry.database import Refusal

PREFIX = "/review"
_COOKIE = "rulefold_token"
_SESSION_SECONDS = 12 * 3600
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}
_TEMPLATES = Environment(
    loader=PackageLoader("rulefold.servers.registry"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render({"caller": None} | values), status, _HEADERS)


async def _refuse_other_sites(request: Request) -> None:
    origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site")
    is_own = site == "same-origin" if site else not origin or urlsplit(origin).netloc == request.headers.get("host")
    if request.method == "POST" and not is_own:
        raise Refusal(403, "this form was sent from another site")


async def _visitor(request: Request) -> Caller:
    role = "approve" if request.url.path.endswith("/decision") else "read"
    caller: Caller = await request.app.state.gatekeeper.admit(
        request.cookies.get(_COOKIE, ""), request.query_params.get("workspace"), role
    )
    return caller


def _form_secret(request: Request) -> str:
    """Only a page that was served with this cookie knows it, and no server needs to store it."""
    return hmac.new(request.cookies.get(_COOKIE, "").encode(errors="replace"), b"form", "sha256").hexdigest()


async def _own_form(request: Request, secret: Annotated[str, Form()] = "") -> None:
    if not hmac.compare_digest(secret.encode(errors="replace"), _form_secret(request).encode()):
        raise Refusal(403, "this form did not come from the review page; reload it")


router = APIRouter(prefix=PREFIX, include_in_schema=False, dependencies=[Depends(_refuse_other_sites)])
Visitor = Annotated[Caller, Depends(_visitor)]


@router.post("/sign-in")
async def sign_in(request: Request, token: Annotated[str, Form()] = "") -> Response:
    await request.app.state.gatekeeper.admit(token.strip(), request.query_params.get("workspace"), "read")
    response = RedirectResponse(PREFIX, 303)
    is_secure = request.url.scheme == "https"
    response.set_cookie(
        _COOKIE, token.strip(), _SESSION_SECONDS, path=PREFIX, secure=is_secure, httponly=True, samesite="strict"
    )
    return response


@router.post("/sign-out", dependencies=[Depends(_visitor), Depends(_own_form)])
def sign_out() -> Response:
    response = RedirectResponse(PREFIX, 303)
    response.delete_cookie(_COOKIE, path=PREFIX)
    return response


@router.get("")
def overview(request: Request, caller: Visitor, engine: Engine) -> Response:
    with engine.connect() as connection:
        found = proposals.listed(connection, caller.workspace, None)
    return page("proposals", caller=caller, secret=_form_secret(request), proposals=found)


@router.get("/{name}")
def proposal(request: Request, caller: Visitor, engine: Engine, name: str) -> Response:
    with engine.connect() as connection:
        found = proposals.describe(connection, caller.workspace, name)
    return page("proposal", caller=caller, secret=_form_secret(request), proposal=found, evidence=found["evidence"])


@router.post("/{name}/decision", dependencies=[Depends(_visitor), Depends(_own_form)])
def decide(
    caller: Visitor,
    engine: Engine,
    name: str,
    verdict: Annotated[Literal["approve", "reject"], Form()],
    reason: Annotated[bodies.Message, Form()] = "",
) -> Response:
    decided = proposals.decide(engine, caller, name, verdict == "approve", reason)
    return RedirectResponse(f"{PREFIX}/{decided['id']}", 303)
