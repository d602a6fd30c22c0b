"""Every route, as every role and as none. The expectation is the role table in docs/api.md, as patterns."""

import re

import pytest

from tests.support.clients import Client
from tests.support.fixtures import sqlite_only
from tests.support.seeded import TICKETS, ids_for, operations, seed

pytestmark = sqlite_only

ROLES = {"agent", "manager", "legal", "auditor", "admin", "bridge"}
WORKERS = {"agent", "manager"}
READERS = WORKERS | {"legal", "auditor"}
OPEN = {"/healthz", "/readyz"}
SIGNED = {"/v1/webhooks/slack", "/v1/webhooks/telegram"}

# The first that matches "METHOD /path" holds, with /v1 left out and each parameter as *.
TABLE = [
    (r"\w+ /me(/.*)?", ROLES),
    # An auditor replays, verifies and exports.
    (r"GET /cases/\*/(replay|changes|pack)", {"auditor", "legal", "manager"}),
    (r"GET .*/bundle|POST /audit/(bundle/)?verify|GET /audit/checkpoint", {"auditor"}),
    (r"GET /audit/(keys|log)|POST /people/export|GET /metrics", {"auditor", "admin"}),
    # An admin manages principals, policy, subscriptions and erasure, and reads no case.
    (
        r"GET /(principals|policy|bindings|sync|event-types|deadline-presets|shared-|inbox/unusable).*",
        READERS | {"admin"},
    ),
    (r"GET /erasures.*", {"admin", "auditor", "legal"}),
    (r"GET /holds", {"admin", "auditor", "legal", "manager"}),
    (r"\w+ /(tokens|principals|policy|subscriptions|erasures|jobs|audit/keys).*", {"admin"}),
    (r"POST /holds.*", {"admin", "legal"}),
    (r"\w+ /bindings.*", WORKERS | {"admin"}),
    # Billing lists what it must settle.
    (r"GET /compensations|GET /credit-runs/\*/billing", READERS | {"bridge"}),
    (r"POST /accounts/\*/contracts/upload", WORKERS),
    # Reading, and questions that are posted only because they have a body.
    (r"GET .*|POST (/files/read|/contracts/extract|.*/replies/check)", READERS),
    (r"POST /work/.*", WORKERS | {"legal"}),
    # Legal records guidance.
    (r"POST /cases/\*/legal-guidance", {"legal"}),
    (r"POST /cases/\*/exclusions", WORKERS | {"legal"}),
    # A manager approves, sends and confirms terms, and undoes what limits and balances rest on.
    (r"POST .*/(approve|reject|send|resend|confirm-sent|reverse)", {"manager"}),
    (
        r"POST /accounts/\*/(contracts/\*/.*|invoices|amounts|merge|duplicates/.*|earlier-grants/\*/retract)",
        {"manager"},
    ),
    (r"POST /cases/\*/(move|responses/\*/retract)|\w+ /transactions/.*", {"manager"}),
    (r"POST /accounts/\*/suggested-terms", WORKERS | {"bridge"}),
    # A bridge posts messages, and syncs tickets and accounts, with what billing knows of them.
    (r"POST /webhooks/bridge", {"bridge"}),
    (r"POST /accounts/\*/transactions|POST .*/compensations/\*/settle", {"manager", "bridge"}),
    (
        r"\w+ /accounts(/\*(/contacts|/tickets|/earlier-grants)?)?|POST /(imports|sync)/\*",
        WORKERS | {"bridge"},
    ),
    (r"\w+ /cases/\*/(messages|tickets|outages|outages/\*)|POST /outages", WORKERS | {"bridge"}),
    # All else is casework.
    (r".*", WORKERS),
]


@pytest.fixture
def more_settings():
    return {
        "FEED_ALLOWED_HOSTS": "127.0.0.1",
        "SLACK_SIGNING_SECRET": "s3cret",
        "TELEGRAM_SECRET_TOKEN": "s3cret",
    }


def expected(operation):
    line = f"{operation.method} {re.sub(r'{[a-z_]+}', '*', operation.path.removeprefix('/v1'))}"
    return next(roles for pattern, roles in TABLE if re.fullmatch(pattern, line))


def guarded():
    return [operation for operation in operations() if operation.path not in OPEN | SIGNED]


def test_each_route_admits_exactly_the_roles_that_the_table_gives(api):
    wrong = {}
    for operation in guarded():
        # The role is checked first, so a request that is wrong otherwise shows it without doing anything.
        flaws = {"params": {"after": "x"}, "content": b"{"}
        statuses = {role: operation.ask(getattr(api, role), **flaws).status_code for role in ROLES}
        admitted = {role for role, status in statuses.items() if status != 403}
        if (
            not admitted == expected(operation) == set(operation.spec["x-roles"])
            or max(statuses.values()) >= 500
        ):
            wrong[operation.id] = statuses
    assert wrong == {}


def test_no_route_but_the_open_ones_answers_without_a_valid_token(api):
    for operation in operations():
        for client in (
            api.stranger,
            Client(api.http, "clt_unknown"),
            *[api.admin][: operation.path in SIGNED],
        ):
            assert operation.ask(client).status_code == (200 if operation.path in OPEN else 401), operation.id


def test_an_auditor_changes_nothing_and_a_bridge_reads_only_what_billing_settles(api, receiver):
    ids, auditor, bridge = seed(api, receiver.url), api.auditor, api.bridge
    start = api.position
    for operation in guarded():
        if operation.id != "stream_events":
            body = (
                {"files": {"file": ("t.csv", TICKETS)}}
                if operation.is_upload
                else {"json": operation.example}
            )
            operation.ask(auditor, ids_for(operation.path, ids), **body)
        if operation.method == "GET" and operation.path != "/v1/me" and "bridge" not in expected(operation):
            assert operation.ask(bridge, ids).status_code == 403, operation.id
    recorded = {event["type"] for event in auditor.get("/events", after=start, limit=500)["items"]}
    # What an auditor exports, or is refused, is itself on the record.
    assert {name.partition(".")[0] for name in recorded} <= {"audit"}, recorded
