"""The pages on which people review proposals. Their cookie is good for these alone: the JSON routes never read it."""

import hmac
from http import HTTPStatus
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from rulefold.servers.registry import bodies, proposals
from rulefold.servers.registry.access import Caller
from rulefold.servers.registry.dependencies import Engine, admit
from rulefold.servers.registry.refusal import Refusal

PREFIX = "/review"
_COOKIE = "rulefold_token"
_SESSION_SECONDS = 12 * 3600
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}
_TEMPLATES = Environment(
    loader=PackageLoader("rulefold.servers.registry"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)


def refusal_page(request: Request, status: HTTPStatus, message: str) -> HTMLResponse:
    """The page that says why not or, to someone who is not signed in, the form to do so."""
    if status != HTTPStatus.UNAUTHORIZED:
        return _page("refused", status, message=message)
    has_sent_a_form = request.method == "POST"  # someone who has only just arrived has done nothing wrong
    return _page("sign_in", status, message=message if has_sent_a_form else "")


def _page(
    template: str, status: HTTPStatus = HTTPStatus.OK, caller: Caller | None = None, **values: Any
) -> HTMLResponse:
    html = _TEMPLATES.get_template(f"{template}.html").render(caller=caller, **values)
    return HTMLResponse(html, status, _HEADERS)


async def _refuse_other_sites(request: Request) -> None:
    if request.method == "POST" and not _is_from_this_site(request):
        raise Refusal(HTTPStatus.FORBIDDEN, "this form was sent from another site")


def _is_from_this_site(request: Request) -> bool:
    """A browser says so in Sec-Fetch-Site, and an older one in Origin. A client that sends neither is no browser."""
    fetch_site = request.headers.get("sec-fetch-site")
    if fetch_site:
        return fetch_site == "same-origin"
    origin = request.headers.get("origin")
    if origin:
        return urlsplit(origin).netloc == request.headers.get("host")
    return True


async def _visitor(request: Request) -> Caller:
    """Whoever is signed in, provided that they may use this page."""
    role = "approve" if request.url.path.endswith("/decision") else "read"
    return await admit(request, request.cookies.get(_COOKIE, ""), role)


def _form_secret(request: Request) -> str:
    """What each form must send back. Only a page served with this cookie knows it, and no server needs to store it."""
    token = request.cookies.get(_COOKIE, "")
    return hmac.new(token.encode(errors="replace"), b"form", "sha256").hexdigest()


async def _refuse_other_forms(request: Request, secret: Annotated[str, Form()] = "") -> None:
    if not hmac.compare_digest(secret.encode(errors="replace"), _form_secret(request).encode()):
        raise Refusal(HTTPStatus.FORBIDDEN, "this form did not come from the review page; reload it")


router = APIRouter(prefix=PREFIX, include_in_schema=False, dependencies=[Depends(_refuse_other_sites)])
Visitor = Annotated[Caller, Depends(_visitor)]
# In this order, so that someone whose session has ended is asked to sign in.
_SIGNED_IN_FORM = [Depends(_visitor), Depends(_refuse_other_forms)]


@router.post("/sign-in")
async def sign_in(request: Request, token: Annotated[str, Form()] = "") -> Response:
    """Check a token, and keep it in the cookie."""
    token = token.strip()
    await admit(request, token, "read")
    response = RedirectResponse(PREFIX, HTTPStatus.SEE_OTHER)
    is_secure = request.url.scheme == "https"
    response.set_cookie(
        _COOKIE, token, max_age=_SESSION_SECONDS, path=PREFIX, secure=is_secure, httponly=True, samesite="strict"
    )
    return response


@router.post("/sign-out", dependencies=_SIGNED_IN_FORM)
def sign_out() -> Response:
    response = RedirectResponse(PREFIX, HTTPStatus.SEE_OTHER)
    response.delete_cookie(_COOKIE, path=PREFIX)
    return response


@router.get("")
def list_proposals(request: Request, caller: Visitor, engine: Engine) -> Response:
    with engine.connect() as connection:
        summaries = proposals.summaries(connection, caller.workspace)
    return _page("proposals", caller=caller, secret=_form_secret(request), proposals=summaries)


@router.get("/{name}")
def show_proposal(request: Request, caller: Visitor, engine: Engine, name: str) -> Response:
    with engine.connect() as connection:
        proposal = proposals.describe(connection, caller.workspace, name)
    secret = _form_secret(request)
    return _page("proposal", caller=caller, secret=secret, proposal=proposal, evidence=proposal["evidence"])


@router.post("/{name}/decision", dependencies=_SIGNED_IN_FORM)
def decide(
    caller: Visitor,
    engine: Engine,
    name: str,
    verdict: Annotated[Literal["approve", "reject"], Form()],
    reason: Annotated[bodies.Remark, Form()] = "",
) -> Response:
    decided = proposals.decide(engine, caller, name, approve=verdict == "approve", reason=reason)
    return RedirectResponse(f"{PREFIX}/{decided['id']}", HTTPStatus.SEE_OTHER)
