"""Going Back gives a form a new key and its old entries, so the key alone cannot tell that it is a repeat."""

import hmac

from fastapi import Response

from api.console import cookies
from api.console.forms import CSRF, KEY
from api.console.visits import Visit
from domain.refusals import RuleBroken

_LAST_FORM = "caseledger_last_form"
_REMEMBERED_SECONDS = 3600


class SentAlready(RuleBroken):
    pass


def require_new(visit: Visit) -> None:
    """The same form under the same key is a retry, which the ledger answers as it did before."""
    entries, _, key = visit.request.cookies.get(_LAST_FORM, "").partition(".")
    if entries == _entries(visit) and key != _digest(visit, visit.sent[KEY]):
        raise SentAlready(
            "You have just sent exactly this, and it is recorded. Send it again only if you want it twice."
        )


def remember(visit: Visit, response: Response) -> None:
    """Only the last form that was filled in and taken. One that was questioned goes through the next time."""
    if isinstance(visit.sent.refusal, SentAlready):
        cookies.drop_cookie(visit.request, response, _LAST_FORM)
    elif visit.is_signed_in and visit.sent.typed and not visit.sent.file and response.status_code == 303:
        value = f"{_entries(visit)}.{_digest(visit, visit.sent[KEY])}"
        cookies.set_cookie(visit.request, response, _LAST_FORM, value, _REMEMBERED_SECONDS)


def _entries(visit: Visit) -> str:
    entries = sorted(item for item in visit.sent.fields.items() if item[0] not in {CSRF, KEY})
    return _digest(visit, repr((visit.sent.path, entries)))


def _digest(visit: Visit, text: str) -> str:
    return hmac.new(visit.secret.encode(errors="replace"), f"form {text}".encode(), "sha256").hexdigest()
