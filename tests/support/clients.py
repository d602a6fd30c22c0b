import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from uuid import uuid4

from fastapi.testclient import TestClient

from api.app import create_app
from api.cli.main import main
from application.jobs import Worker
from application.ledger.callers import Caller
from application.ledger.use_cases import Call
from application.principals.tokens import NewToken, create_token

TERMS = {
    "reference": "MSA-77",
    "starts": "2026-01-01",
    "ends": "2026-12-31",
    "annual_value": {"amount": "60000", "unit": "USD"},
    "timezone": "UTC",
    "targets": [{"clause": "4.1", "metric": "response", "priority": "P2", "within": "24h"}],
    "credits": [
        {"clause": "7", "metric": "response", "percent_per_breach": "1", "cap_percent_per_year": "10"}
    ],
    "exclusions": [{"id": "non_authorized_channel", "clause": "9", "authorized_channels": ["Direct"]}],
}


class Clock:
    """Starts on 2026-06-01, and ticks a millisecond each time it is read."""

    def __init__(self):
        self.now = datetime(2026, 6, 1, 9, tzinfo=UTC)

    def __call__(self):
        self.now += timedelta(milliseconds=1)
        return self.now

    def advance(self, **delta):
        self.now += timedelta(**delta)


class Client:
    """One principal's requests under /v1. `get` and `post` expect success; `request` gives the response."""

    def __init__(self, http, token=None, id=None):
        self.http, self.token, self.id = http, token, id

    def request(self, method, path, body=None, headers=None, **options):
        sent = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return self.http.request(method, f"/v1{path}", json=body, headers=sent | (headers or {}), **options)

    def get(self, path, **params):
        return _succeeded(self.request("GET", path, params=params or None))

    def post(self, path, body=None, method="POST", **options):
        return _succeeded(self.request(method, path, body, {"Idempotency-Key": uuid4().hex}, **options))

    def refused(self, status, path, body=None, method="POST", **options):
        """Expects this status, and gives the problem."""
        response = self.request(method, path, body, {"Idempotency-Key": uuid4().hex}, **options)
        assert response.status_code == status, response.text
        return response.json()


class Api:
    """`api.agent`, `api.manager`, `api.legal`, `api.auditor`, `api.admin` and `api.bridge` are clients."""

    def __init__(self, ledger, stack, app=None):
        """One that outlives a test needs an `app` of its own, as the shared one serves the newest ledger."""
        self.ledger = ledger
        app = app or _app()
        app.state.ledger = ledger
        self.http = stack.enter_context(TestClient(app))
        self.stranger = Client(self.http)
        self.operator = Call(ledger, Caller.operator("operator"))

    def __getattr__(self, role):
        setattr(self, role, self.person(f"The {role}", role))
        return getattr(self, role)

    def person(self, name, *roles):
        issued = create_token(self.operator, NewToken(name=name, roles=roles))
        return Client(self.http, issued.token, str(issued.principal_id))

    def account(self, name="Harbour Bakeries", terms=TERMS, **facts):
        account_id = self.agent.post("/accounts", {"name": name, **facts})["id"]
        if terms:
            self.manager.post(f"/accounts/{account_id}/contracts", terms)
        return account_id

    def case(self, account_id=None, **facts):
        """Gives the case's path, such as /cases/<id>."""
        body = {"account_id": account_id or self.account(), "title": "Ovens lose heat", **facts}
        return f"/cases/{self.agent.post('/cases', body)['id']}"

    def ticket(self, case, ticket_id="T-1", hours=30, by=None, **facts):
        """By default the helpdesk's, and a breach of TERMS worth 600 USD."""
        body = {"ticket_id": ticket_id, "priority": "P2", "opened_at": "2026-05-20T09:00:00Z"}
        return (by or self.bridge).post(f"{case}/tickets", body | {"response_time_h": hours} | facts)

    def work(self):
        """Runs the background jobs that are due."""
        return Worker(self.ledger).drain()

    @property
    def position(self):
        with self.ledger.store.reading() as session:
            return session.log.head().position


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Cli:
    """Runs `caseledger` in this process, on the real clock. Expects the exit `status`, unless None."""

    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, *arguments, status=0):
        self._capsys.readouterr()
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        run = Run(code, *self._capsys.readouterr())
        assert status in {None, run.status}, run
        return run


@cache
def _app():
    # Building the routes takes longer than most tests do.
    return create_app(None)


def _succeeded(response):
    assert response.is_success, response.text
    return response.json()
