"""Short ways to put facts on a case, and to read what follows from them."""

import csv
import io
from itertools import count

from application.cases.lookup import find_case
from application.findings.assessing import BRIEFING, record_assessment
from application.ledger.use_cases import Receipt, command
from domain.actors import Role
from domain.policy.policy import POLICY_ID, Policy, PolicyChanged
from domain.policy.rules import Rules

BLAME = "This is probably caused by the customer's network."
BUG = "Confirmed: E-17 is a firmware bug."

_minutes = count()


def say(api, case, party, text, at=None):
    """Each message is written a minute after the one before, unless `at` says otherwise."""
    minute = next(_minutes)
    at = at or f"2026-05-21T{minute // 60:02}:{minute % 60:02}:00Z"
    return api.agent.post(f"{case}/messages", {"party": party, "text": text, "occurred_at": at})


def findings(api, case, **params):
    items = api.agent.get(f"{case}/findings", **params)["items"]
    by_type = {item["finding_type"]: item for item in items}
    assert len(by_type) == len(items)
    return by_type


def statuses(api, case, **params):
    return {kind: finding["status"] for kind, finding in findings(api, case, **params).items()}


def alerts(api, case, **params):
    return {alert["kind"]: alert for alert in api.agent.get(f"{case}/findings", **params)["alerts"]}


def download(api, path, **params):
    response = api.agent.request("GET", path, params=params)
    assert response.status_code == 200, response.text
    return response.content


def csv_rows(api, case):
    text = download(api, f"{case}/findings", format="csv").decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def reporting(api, name, issue="PV-40 shows error E-17", opened_at="2026-05-20T09:00:00Z"):
    """A case of a new account, with one ticket that was answered on time."""
    case = api.case(api.account(name))
    api.ticket(case, hours=1, issue=issue, opened_at=opened_at)
    return case


def brief(api, case, as_of=None):
    """Records a briefing's assessment, as `analyze` does, and gives its event."""
    recorded = []

    @command(Role.OPERATOR)
    def assess(tx) -> Receipt:
        recorded.append(record_assessment(tx, find_case(tx, case.rpartition("/")[2]), BRIEFING, as_of))
        return Receipt(id=recorded[0].originator_id)

    assess(api.operator)
    return recorded[0].event


def set_rules(api, **findings):
    @command(Role.OPERATOR)
    def change(tx) -> Receipt:
        tx.save(Policy.start(PolicyChanged(rules=Rules(findings=findings)), tx.by, id=POLICY_ID))
        return Receipt(id=POLICY_ID)

    change(api.operator)


def upload(api, case, name, content):
    api.agent.post(f"{case}/evidence", files={"file": (name, content)})
    api.work()
