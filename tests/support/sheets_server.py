"""A local stand-in for the Google Sheets API and its token endpoint, holding one spreadsheet."""

import json
from functools import cache
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat
from google.auth import jwt

from tests.support.http_server import Answer, StandIn

_ACCESS_TOKEN = "ya29.local-test"


class Formatted(NamedTuple):
    """A cell that is shown otherwise than it is stored, such as a date."""

    stored: float
    shown: str


class SheetsServer(StandIn):
    """`rows` is the first tab: lists of text, numbers and `Formatted` cells. `folder` gets the key file."""

    spreadsheet_id = "1LocalTestSpreadsheet_x-9"
    service_account = "caseledger@local-test.example"

    def __init__(self, folder):
        super().__init__()
        self.rows = []
        self.tabs = {"Tickets": self.rows}
        self.shared = True
        self.before_read = lambda: None
        self.key_file = folder / "service-account.json"
        key = {
            "type": "service_account",
            "client_email": self.service_account,
            "token_uri": f"{self.origin}/token",
            "private_key": _key().private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode(),
        }
        self.key_file.write_text(json.dumps(key))

    @property
    def settings(self):
        return {
            "SHEETS_CREDENTIALS": self.key_file,
            "SHEETS_SPREADSHEET": self.spreadsheet_id,
            "SHEETS_API_URL": self.origin,
        }

    def pass_next(self):
        """The next call is served as usual, so that `answer_next` can aim at the one after."""
        self._script.append(self.respond)

    def respond(self, request):
        if request.path == "/token":
            return _token(request.fields["assertion"])
        if request.headers.get("Authorization") != f"Bearer {_ACCESS_TOKEN}":
            return _error(401, "UNAUTHENTICATED")
        id, _, cells = request.path.removeprefix("/v4/spreadsheets/").partition("/values/")
        if id != self.spreadsheet_id:
            return _error(404, "NOT_FOUND")
        if not self.shared:
            return _error(403, "PERMISSION_DENIED")
        if not cells:
            tabs = [
                {"sheetId": 100 * n, "title": title, "sheetType": "GRID"} for n, title in enumerate(self.tabs)
            ]
            return Answer({"spreadsheetId": id, "sheets": [{"properties": tab} for tab in tabs]})
        self.before_read()
        if (rows := self.tabs.get(cells[1:-1].replace("''", "'"))) is None:
            return _error(400, "INVALID_ARGUMENT")
        as_stored = request.fields.get("valueRenderOption") == "UNFORMATTED_VALUE"
        values = _trimmed([_trimmed([_rendered(cell, as_stored) for cell in row]) for row in rows])
        return Answer({"range": cells, "majorDimension": "ROWS"} | ({"values": values} if values else {}))


@cache
def _key():
    return rsa.generate_private_key(65537, 2048)


def _token(assertion):
    public = _key().public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    try:
        claims = jwt.decode(assertion, public)
    except ValueError:
        claims = {}
    if claims.get("iss") != SheetsServer.service_account or "spreadsheets" not in claims["scope"]:
        return Answer({"error": "invalid_grant"}, 400)
    return Answer({"access_token": _ACCESS_TOKEN, "expires_in": 3599, "token_type": "Bearer"})


def _rendered(cell, as_stored):
    if isinstance(cell, Formatted):
        return cell.stored if as_stored else cell.shown
    return cell if as_stored else str(cell)


def _trimmed(items):
    while items and items[-1] in ("", []):
        items.pop()
    return items


def _error(status, name):
    return Answer({"error": {"code": status, "message": name, "status": name}}, status)
