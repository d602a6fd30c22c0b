"""What a ledger says over REST, less the wording, which a release may improve."""

FINDING = ("finding_id", "finding_type", "severity", "status")
SLA_ROW = ("sla_clause", "breach_type", "breach_count", "compensation_amount", "exemption_applies")
CLOCK = ("ticket_id", "metric", "due_at", "elapsed_minutes", "breached")
LISTS = {
    "compensations": ("id", "basis", "amount", "unit", "status"),
    "escalations": ("id", "to", "status"),
    "replies": ("id", "to", "text", "digest", "status"),
    "commitments": ("id", "due_at", "status"),
    "messages": ("id", "party", "text"),
    "evidence": ("id", "name"),
}


def answers_of(auditor, moments):
    """`moments` names the values of `known_at` at which findings and the SLA are asked for."""
    cases = _only(auditor.get("/cases")["items"], ("id", "key", "title", "status", "account_id", "tags"))
    accounts = _only(auditor.get("/accounts")["items"], ("id", "name"))
    for case in cases:
        path = f"/cases/{case['id']}"
        case |= {name: _only(auditor.get(f"{path}/{name}")["items"], kept) for name, kept in LISTS.items()}
        opened = auditor.get(f"{path}/timeline")["items"]
        opened_at = next(item["position"] for item in opened if item["type"] == "case.opened")
        case |= {name: _assessed(auditor, path, at) for name, at in moments.items() if at >= opened_at}
    for account in accounts:
        balance = auditor.get(f"/accounts/{account['id']}/compensation")
        account |= {name: balance[name] for name in ("issued", "approved", "escalated")}
    return {"cases": cases, "accounts": accounts}


def _assessed(auditor, case, known_at):
    sla = auditor.get(f"{case}/sla", known_at=known_at)
    return {
        "findings": _only(auditor.get(f"{case}/findings", known_at=known_at)["items"], FINDING),
        "sla_rows": _only(sla["rows"], SLA_ROW),
        "clocks": _only(sla["clocks"], CLOCK),
    }


def _only(items, names):
    kept = ({name: item[name] for name in names} for item in items)
    return sorted(kept, key=lambda item: [str(value) for value in item.values()])
