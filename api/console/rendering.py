"""Templates, static files, and the headers of every answer."""

import hashlib
import secrets
from functools import cache
from pathlib import Path

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from api.console import cookies, figures, wording
from api.console.addresses import ROOT, url
from api.console.edits import Edit
from api.console.forms import explained
from api.console.plain import plainly
from api.console.visits import Screen, Visit
from domain.refusals import NotFound

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "media-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Frame-Options": "DENY",
}

_HERE = Path(__file__).parent
_STATIC = {"console.css": "text/css", "console.js": "text/javascript", "icon.svg": "image/svg+xml"}


def render(visit: Visit, screen: Screen, status: int = 200) -> Response:
    is_new = not visit.secret and screen.template == "sign_in.html"
    if is_new:
        visit.secret = secrets.token_urlsafe(32)
    template = _templates().get_template(screen.template)
    page = template.render(screen.context, visit=visit, csrf=cookies.csrf_token(visit.secret))
    response = HTMLResponse(page, status)
    if is_new:
        cookies.set_cookie(visit.request, response, cookies.STRANGER, visit.secret)
    return response


async def static_file(request: Request) -> Response:
    if (name := request.path_params["name"]) not in _STATIC:
        raise NotFound("There is no such file.")
    # Behind a rolling upgrade, an old node may be asked for the new file.
    is_current = request.query_params.get("v") == _digest(name)
    kept = {"Cache-Control": "public, max-age=31536000, immutable" if is_current else "no-cache"}
    return Response(_content(name), headers=HEADERS | kept, media_type=_STATIC[name])


@cache
def _content(name: str) -> bytes:
    return (_HERE / "static" / name).read_bytes()


@cache
def _digest(name: str) -> str:
    return hashlib.sha256(_content(name)).hexdigest()[:12]


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= wording.FILTERS | {
        "text": wording.text,
        "marked": wording.marked,
        "plainly": plainly,
    }
    templates.globals |= {
        "url": url,
        "Edit": Edit,
        "static": lambda name: f"{ROOT}/static/{name}?v={_digest(name)}",
        "explained": explained,
        "bar_of": figures.bar_of,
        "DONE": wording.DONE,
    }
    return templates
