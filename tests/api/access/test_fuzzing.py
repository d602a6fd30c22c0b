"""Schemathesis against a seeded server on loopback: no 5xx, and no answer outside the OpenAPI document.

CASELEDGER_TEST_FUZZ_EXAMPLES=50 runs the long form, and CASELEDGER_TEST_FUZZ_SEED picks other requests.
"""

import os
from collections import Counter
from copy import deepcopy
from random import Random
from uuid import uuid4
from zlib import crc32

import hypothesis
import pytest
import requests
import schemathesis
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from adapters.subscriptions.destinations import AllowList, Guard
from adapters.subscriptions.webhooks import HttpWebhooks
from application.subscriptions.ports import Webhooks
from tests.support.seeded import document, ids_for, operations, seed
from tests.support.serving import serving

EXAMPLES = int(os.environ.get("CASELEDGER_TEST_FUZZ_EXAMPLES", 0))
SEED = int(os.environ.get("CASELEDGER_TEST_FUZZ_SEED", 1))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def more_settings():
    return {"FEED_ALLOWED_HOSTS": "127.0.0.1", "TELEGRAM_SECRET_TOKEN": "s3cret"}


def only_loopback(host, *_):
    assert host == "127.0.0.1", "a generated host was about to be resolved"
    return [host]


def without_security():
    """Otherwise half of the bad requests would only lack a token."""
    copy = deepcopy(document())
    for path in copy["paths"].values():
        for operation in path.values():
            del operation["security"]
    return copy


def chosen(database_url):
    """Reads come last, to see what the writes left. The short form gives each database half."""
    endless = {"stream_events"}
    ours = [
        operation
        for operation in operations()
        if operation.id not in endless
        and (EXAMPLES or crc32(operation.id.encode()) % 2 == database_url.startswith("sqlite"))
    ]
    undoing = (
        "retract",
        "remove",
        "withdraw",
        "delete",
        "merge",
        "move",
        "close",
        "erase",
        "revoke",
        "replace",
    )
    writes = sorted((o for o in ours if o.method != "GET"), key=lambda o: o.id.startswith(undoing))
    reads = [operation for operation in ours if operation.method == "GET"]
    return [*(reads if EXAMPLES else ()), *writes, *reads]


def generated(operation, mode, count):
    cases = []

    @hypothesis.seed(SEED)
    @hypothesis.settings(
        max_examples=count, phases=[hypothesis.Phase.generate], derandomize=False, database=None
    )
    @hypothesis.given(operation.as_strategy(mode))
    def collect(case):
        cases.append(case)

    try:
        collect()
    except (hypothesis.errors.Unsatisfiable, schemathesis.core.control.SkipTest):
        assert mode is GenerationMode.NEGATIVE
    return cases


def ground(case, operation, ids, random):
    """Most requests get real ids, and many a valid body with one generated field, to reach the rules."""
    if random.random() < 0.8:
        real = ids_for(operation.path, ids)
        case.path_parameters = {
            name: real.get(name, own) for name, own in (case.path_parameters or {}).items()
        }
        case.headers = {"Idempotency-Key": uuid4().hex, "X-Telegram-Bot-Api-Secret-Token": "s3cret"}
        if case.query and random.random() < 0.6:
            needed = {p["name"] for p in operation.spec["parameters"] if p.get("required")}
            kept = needed | {random.choice(sorted(case.query))}
            case.query = {name: value for name, value in case.query.items() if name in kept}
        if isinstance(case.body, dict) and case.body and operation.example and random.random() < 0.7:
            name = random.choice(sorted(case.body))
            case.body = operation.example_with(ids) | {name: case.body[name]}


def test_generated_requests_get_no_server_error_and_no_answer_outside_the_schema(api, database_url, receiver):
    guard = Guard(AllowList.parse("127.0.0.1"), only_loopback)
    api.ledger.ports.provide(Webhooks, lambda: HttpWebhooks(guard, 5))
    ids, random, faults, statuses = seed(api, receiver.url), Random(SEED), {}, Counter()
    everyone = api.person("Everyone", "manager", "legal", "auditor", "admin", "bridge")
    schema = schemathesis.openapi.from_dict(without_security())
    counts = {GenerationMode.POSITIVE: EXAMPLES or 3, GenerationMode.NEGATIVE: EXAMPLES // 2 or 1}
    with serving(api.ledger) as origin, requests.Session() as session:
        session.trust_env = False
        for operation in chosen(database_url):
            source = schema[operation.path][operation.method]
            for case in (case for mode, count in counts.items() for case in generated(source, mode, count)):
                ground(case, operation, ids, random)
                if "subscriptions" in operation.path and isinstance(case.body, dict) and "url" in case.body:
                    case.body["url"] = receiver.url
                answer = case.call(origin, session, {"Authorization": f"Bearer {everyone.token}"})
                statuses[answer.status_code] += 1
                try:
                    case.validate_response(answer, CHECKS)
                except FailureGroup as failures:
                    sent = f"{case.path_parameters} {case.query} {case.body!r}"[:600]
                    faults[operation.id] = f"{str(failures.exceptions[0])[:400]!r} for {sent!a}"
                    print(operation.id, faults[operation.id], flush=True)
    print(sorted(statuses.items()))
    assert not faults, "\n".join(f"{name}: {fault}" for name, fault in faults.items())
    assert statuses[200] + statuses[201] > statuses.total() / 10, "too few requests got past validation"
