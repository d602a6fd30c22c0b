"""Complaints, from a register or from the CFPB's export."""

import re
from datetime import date
from typing import Any

from adapters.tables.accounts import ADDRESS
from adapters.tables.dates import looks_like_date
from adapters.tables.grid import BadRow, is_flag, label_of, quoted, says_yes
from adapters.tables.headings import key_of
from adapters.tables.records import Record
from application.readers.complaints import ComplaintRow
from application.readers.rows import AccountRow, ContactRow
from domain.accounts.identifiers import is_phone
from domain.cases.complaints import is_before
from domain.cases.outcomes import Outcome, outcome_in
from domain.codes import spaced
from domain.moments import show_moment
from domain.statuses import means_closed, means_open

_MAX_TITLE = 200
_UNDECIDED = frozenset(
    """open pending ongoing inprogress outstanding new reopened investigating underinvestigation underreview
    inreview awaitingdecision awaitingcustomer undecided tbc tbd stillopen notclosed untimelyresponse
    处理中""".split()  # noqa: SIM905
)
# The CFPB's older answers, which close a complaint and do not say how.
_ONLY_CLOSED = frozenset({"closed", "closedwithrelief", "closedwithoutrelief"})
_NO_REDRESS = frozenset({"nil", "no", "noredress", "zero", "无"})
_UNSAID = frozenset({"unknown", "notknown", "notstated", "notrecorded", "tbc", "tbd"})
_LATER = ("forwarded_at", "held_at", "responded_at", "closed_at", "referred_at")


def read_complaint(record: Record) -> ComplaintRow:
    if not (complaint_id := record.identifier("complaint_id")):
        raise record.missing("complaint_id", "complaint's id")
    if not (received_at := record.moment("received_at")):
        raise record.missing("received_at", "date of receipt")
    facts: dict[str, Any] = {field: _day(record, field, received_at) for field in _LATER}
    facts |= {"product": record.keyword("product"), "cause": record.keyword("cause")}
    facts |= {"text": record.text("text")}
    facts |= {"title": (record.label("title") or "")[:_MAX_TITLE] or None, "tags": _tags(record)}
    facts |= {field: _flag(record, field) for field in ("timely", "vulnerable")}
    stated = {field: fact for field, fact in facts.items() if record.columns(field)}
    return ComplaintRow(
        complaint_id=complaint_id,
        received_at=received_at,
        customer=_customer(record),
        account_external_id=record.identifier("account_external_id"),
        **stated | _ending(record, facts) | _redress(record) | _referral(record, facts["referred_at"]),
    )


def _day(record: Record, field: str, received_at: date) -> date | None:
    """A column such as "Closed" may hold yes and no, or a word for not yet."""
    cells = [(c, cell) for c, cell in record.filled(field) if not is_flag(cell) and not _is_undecided(cell)]
    if field == "referred_at":
        cells = [(c, cell) for c, cell in cells if looks_like_date(cell) or "date" in c.heading.ideas]
    moment = record.moment(field, cells) if cells else None
    if moment and is_before(moment, received_at):
        raise BadRow(
            f"{cells[0][0].heading.text}: {show_moment(moment)} is before the complaint was received, "
            f"{show_moment(received_at)}"
        )
    return moment


def _is_undecided(cell: object) -> bool:
    return key_of(label_of(cell)[:100]) in _UNDECIDED


def _ending(record: Record, facts: dict[str, Any]) -> dict[str, Any]:
    said, status = record.keyword("outcome"), record.keyword("status")
    outcome = _outcome(record, said) if said else None
    ticks = [says_yes(cell) for _, cell in record.filled("closed_at") if is_flag(cell)]
    if status and (means_open(status) or _is_undecided(status)):
        is_closed = False
        if facts["closed_at"] and key_of(status) != "reopened":
            raise BadRow(f"the status is {quoted(status)}, but the complaint has a closing date")
    elif status and not (facts["closed_at"] or means_closed(status) or outcome_in(status)):
        record.context.warn(f"The status {quoted(status)} was read as open, where it had no closing date.")
        is_closed = False
    elif status or record.columns("closed_at"):
        is_closed = bool(status or facts["closed_at"] or any(ticks))
    else:
        is_closed = bool(outcome or key_of(said or "") in _ONLY_CLOSED)
    ending: dict[str, Any] = {}
    if any(map(record.columns, ("status", "outcome", "closed_at"))):
        ending["is_closed"] = is_closed
    if not is_closed and ending:
        # A complaint that was reopened has had its final response.
        was_closed = {"responded_at": facts["responded_at"] or facts["closed_at"]}
        ending |= {"closed_at": None} | (was_closed if facts["closed_at"] else {})
    elif is_closed and not record.columns("closed_at") and facts["responded_at"]:
        ending["closed_at"] = facts["responded_at"]
    if (outcome := outcome or (None if said else outcome_in(status))) or record.columns("outcome"):
        ending["outcome"] = outcome
    if record.table.layout.tool == "cfpb" and key_of(said or "") == "inprogress":
        ending["is_held"] = True
    return ending


def _outcome(record: Record, said: str) -> Outcome | None:
    heading = record.columns("outcome")[0].heading.text
    if is_flag(said) and "upheld" in key_of(heading):
        return Outcome.UPHELD if says_yes(said) else Outcome.NOT_UPHELD
    if (outcome := outcome_in(said)) or _is_undecided(said) or key_of(said) in _ONLY_CLOSED:
        return outcome
    known = ", ".join(map(spaced, Outcome))
    raise BadRow(f"{heading}: {quoted(said)} is not an outcome that we know; use one of {known}")


def _redress(record: Record) -> dict[str, Any]:
    if not (columns := record.columns("redress")):
        return {}
    said = record.label("redress") or ""
    amount, unit = (None, None) if key_of(said) in _NO_REDRESS else record.amount("redress")
    if amount and amount < 0:
        raise BadRow(f"{columns[0].heading.text}: {quoted(said)} is negative; give what was paid")
    return {"redress": amount or None, "unit": unit if amount else None}


def _referral(record: Record, referred_at: date | None) -> dict[str, Any]:
    if referred_at or ((found := record.best("referred")) and looks_like_date(found[1])):
        return {"referred": True, "referred_at": referred_at or record.moment("referred")}
    return {"referred": _flag(record, "referred")} if record.columns("referred") else {}


def _flag(record: Record, field: str) -> bool | None:
    """A register often adds a remark, as in "Yes - bereavement"."""
    if not (found := record.best(field)) or key_of(said := label_of(found[1])) in _UNSAID:
        return None
    if not is_flag(first := re.split(r"[\s,;:(.-]", said)[0]):
        raise BadRow(f"{found[0].heading.text}: {quoted(said)} is neither yes nor no")
    return says_yes(first)


def _tags(record: Record) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split("[,;|]", record.label("tags") or ""))))


def _customer(record: Record) -> AccountRow | None:
    """The CFPB names no consumer. Its company is the one complained of, and its ZIP codes are masked."""
    if record.table.layout.tool == "cfpb" and not record.columns("account"):
        return None
    parts = filter(None, (record.label("first_name"), record.label("last_name")))
    name = record.label("account") or " ".join(parts) or None
    email = next(iter(ADDRESS.findall(record.label("account_email") or "")), None)
    reached_at = (part.strip() for part in re.split("[,;/|]", record.label("account_phone") or ""))
    phone = next(filter(is_phone, reached_at), None)
    if name and not email and (within := ADDRESS.findall(name)):
        name, email = name.replace(within[0], "").strip('<>()" ') or None, within[0]
    # Beside a complainant, a company may as well be the firm complained of.
    company = None if record.columns("account") else record.label("company")
    if not (called := company or name or email or phone):
        return None
    contact = ContactRow(name=name, email=email, phone=phone, postcode=record.label("postcode"))
    has_details = contact != ContactRow(name=name) or (company and name)
    return AccountRow(
        name=called,
        external_id=record.identifier("account_external_id"),
        contacts=(contact,) if has_details else (),
    )
