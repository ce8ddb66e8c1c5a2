"""From a template and its values to a page, and the stylesheet that all pages share."""

import re
from datetime import datetime
from functools import cache
from http import HTTPStatus
from importlib.resources import files
from typing import Annotated, Any, NamedTuple
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from rulefold.base.text import plural, printable
from rulefold.servers.registry.access import Caller
from rulefold.servers.registry.refusal import Refusal

PREFIX = "/review"
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]

_HEADLINE_CHARS = 140
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

router = APIRouter(prefix=PREFIX)


class Visit(NamedTuple):
    """Someone who is signed in."""

    caller: Caller
    form_secret: str
    """What each form must send back."""


class FailedForm(NamedTuple):
    """Why a form was refused, and what was typed into it, which is not to be lost."""

    refusal: Refusal
    reason: str


def page(template: str, visit: Visit | None, status: HTTPStatus = HTTPStatus.OK, **values: Any) -> HTMLResponse:
    html = _environment().get_template(f"{template}.html").render(visit=visit, **values)
    return HTMLResponse(html.encode(errors="replace"), status, _HEADERS)


def go_to_proposal(proposal_id: str) -> Response:
    return RedirectResponse(f"{PREFIX}/{quote(proposal_id, safe='')}", HTTPStatus.SEE_OTHER)


def document_address(path: str) -> str:
    return f"{PREFIX}/docs/{quote(path)}"


@router.get("/style.css")
def stylesheet() -> Response:
    """The theme that rulefold's pages share, and then what only these need."""
    sheets = files("rulefold.reports") / "theme.css", files(__package__) / "review.css"
    css = "\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets)
    return Response(css, media_type="text/css", headers={"Cache-Control": "max-age=300"})


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {
        "address": document_address,
        "headline": _headline,
        "plural": plural,
        "rest_of_message": _rest_of_message,
        "visible": printable,
        "when": _in_words,
    }
    environment.globals["split_at"] = _split_at
    return environment


def _split_at(words: str, text: str) -> list[str]:
    """The parts of a text. Every second one is a word that was searched for."""
    longest_first = sorted(words.split(), key=len, reverse=True)
    return re.split(f"({'|'.join(map(re.escape, longest_first))})", text, flags=re.IGNORECASE)


def _in_words(stored_time: str) -> str:
    time = datetime.fromisoformat(stored_time)
    return f"{time.day} {time:%b %Y, %H:%M} UTC"


def _headline(message: str) -> str:
    first_line = message.strip().partition("\n")[0].strip()
    return first_line if len(first_line) <= _HEADLINE_CHARS else f"{first_line[:_HEADLINE_CHARS]}…"


def _rest_of_message(message: str) -> str:
    """What the headline leaves out. Where that was cut, it is the whole message."""
    return message.strip().removeprefix(_headline(message)).strip()
