"""Signing in and out, and the checks that a form comes from these pages."""

import hmac
import re
from http import HTTPStatus
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse

from rulefold.servers.registry import sessions
from rulefold.servers.registry.access import hashed
from rulefold.servers.registry.dependencies import Engine, admit
from rulefold.servers.registry.pages.rendering import PREFIX, Visit, page
from rulefold.servers.registry.refusal import Refusal

COOKIE = "rulefold_session"
_RELEASED_COOKIE = "rulefold_token"  # the first release kept the token itself in the browser
_OWN_PAGE = re.compile(rf"{PREFIX}(?:[/?][!-~]*)?")

router = APIRouter(prefix=PREFIX)


async def refuse_other_sites(request: Request) -> None:
    if request.method == "POST" and not _is_from_this_site(request):
        raise Refusal(HTTPStatus.FORBIDDEN, "this form was sent from another site")


async def _visit(request: Request, engine: Engine) -> Visit:
    """Whoever is signed in. A revoked token ends its sessions."""
    if request.method == "POST":
        request.state.typed = (await request.form()).get("reason", "")  # a refusal's page gives it back
    token_hash = await run_in_threadpool(sessions.token_hash_of, engine, request.cookies.get(COOKIE, ""))
    visit = Visit(await admit(request, token_hash or "", "read"), _form_secret(request))
    request.state.visit = visit
    return visit


Visitor = Annotated[Visit, Depends(_visit)]


async def _sender(visit: Visitor, secret: Annotated[str, Form()] = "") -> Visit:
    if not hmac.compare_digest(secret.encode(errors="replace"), visit.form_secret.encode()):
        raise Refusal(HTTPStatus.FORBIDDEN, "this form is from an earlier sign-in, or from elsewhere; reload its page")
    return visit


FormSender = Annotated[Visit, Depends(_sender)]
"""Whoever is signed in, provided that the form is one that they were shown."""


@router.post("/sign-in")
async def sign_in(
    request: Request, engine: Engine, token: Annotated[str, Form()] = "", then: Annotated[str, Form()] = ""
) -> Response:
    """Check a token, start a session, and go on to the page that was asked for."""
    then = then if _OWN_PAGE.fullmatch(then) else PREFIX
    try:
        caller = await admit(request, hashed(token.strip()), "read")
    except Refusal as refusal:
        return page("sign_in", None, refusal.status, message=str(refusal), then=then)

    response = RedirectResponse(then, HTTPStatus.SEE_OTHER)
    response.set_cookie(
        COOKIE,
        await run_in_threadpool(sessions.begin, engine, caller),
        max_age=int(sessions.LIFETIME.total_seconds()),
        path=PREFIX,
        secure=_came_by_https(request),
        httponly=True,
        samesite="lax",  # so that a link from a chat or a mail opens its page; no such request changes a rule
    )
    if _RELEASED_COOKIE in request.cookies:
        response.delete_cookie(_RELEASED_COOKIE, path=PREFIX)
    return response


@router.get("/sign-in")
@router.get("/sign-out")
def leave_a_refused_form(_visit: Visitor) -> Response:
    """After a refusal, the browser shows the form's address, and people bookmark or reopen it."""
    return RedirectResponse(PREFIX, HTTPStatus.SEE_OTHER)


@router.post("/sign-out")
def sign_out(request: Request, _visit: FormSender, engine: Engine) -> Response:
    sessions.end(engine, request.cookies[COOKIE])
    response = RedirectResponse(PREFIX, HTTPStatus.SEE_OTHER)
    response.delete_cookie(COOKIE, path=PREFIX)
    return response


def refusal_page(request: Request, status: HTTPStatus, message: str) -> HTMLResponse:
    """The page that says why not or, to someone who is not signed in, the form to do so."""
    back = _page_behind(request)
    typed = getattr(request.state, "typed", "")
    if status != HTTPStatus.UNAUTHORIZED:
        visit = getattr(request.state, "visit", None)
        back = back if request.method == "POST" else PREFIX
        return page("refused", visit, status, message=message, back=back, typed=typed)
    if request.method == "POST" and back != PREFIX:
        message = "your sign-in has ended, so nothing was done"
    else:
        message = "your sign-in has ended" if COOKIE in request.cookies else ""
    return page("sign_in", None, status, message=message, then=back, typed=typed)


def _page_behind(request: Request) -> str:
    """The page that was asked for. A form's address is that of its page, with one more part."""
    path = quote(request.scope["path"])
    if request.method == "POST":
        return path.rpartition("/")[0] or PREFIX
    return f"{path}?{request.url.query}" if request.url.query else path


def _form_secret(request: Request) -> str:
    """Only a page that was served with this cookie knows it, and no server needs to store it."""
    return hmac.new(request.cookies.get(COOKIE, "").encode(errors="replace"), b"form", "sha256").hexdigest()


def _is_from_this_site(request: Request) -> bool:
    """A browser says so in Sec-Fetch-Site, and an older one in Origin. A client that sends neither is no browser."""
    if fetch_site := request.headers.get("sec-fetch-site"):
        return fetch_site == "same-origin"
    if origin := request.headers.get("origin"):
        return origin.partition("://")[2] in (request.headers.get("host"), request.headers.get("x-forwarded-host"))
    return True


def _came_by_https(request: Request) -> bool:
    """Behind a proxy, only headers can tell. They need no trust: a false one only makes the cookie stricter."""
    schemes = request.url.scheme, request.headers.get("x-forwarded-proto", ""), request.headers.get("origin", "")
    return any(scheme.startswith("https") for scheme in schemes)
