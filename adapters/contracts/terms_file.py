"""Writes a proposal as a terms file: each term under its quotation, and why the other parts are left out."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import yaml
from pydantic import ValidationError

from adapters.contracts.proposal import Cited, ProposedCap, ProposedTerms, Unread, Uptime
from application.readers.ports import TermsFile
from domain.refusals import InvalidInput
from domain.sla.calendars import weekdays
from domain.sla.clauses import Quotation, Topic
from domain.sla.terms import Terms

LISTS = ("plans", "targets", "credits", "caps", "exclusions", "unread")
_TOPICS: dict[str, Topic] = {"caps": "cap", "exclusions": "exclusion", "shortest_outage": "exclusion"}
_TOPICS |= dict.fromkeys(["plans", "targets", "credits", "claim_window", "minimum_credit"], "credit")
_TOPICS |= dict.fromkeys(["renews_every_months", "uplift_percent"], "renewal")
_STATED = "reference account starts ends renews_every_months uplift_percent annual_value monthly_fee"
_ASSUMED = "Assumed, not quoted: a helpdesk's P1 is this contract's level 1, and so on."
_NOT_IN_BUSINESS_HOURS = "uptime is measured round the clock, not in business hours"
_ODD_START = "it runs from something other than the breach, month or quarter"
_ODD_FEE = "the fee that it is a share of is not clearly the year's, quarter's or month's"
_PREAMBLE = "# Proposed from the contract's text, and not confirmed. Check each term against its quotation."

BUSINESS = "business"
"""The name of the calendar that holds the contract's business hours."""
WEEKDAYS = "weekdays"
"""The name of the calendar of a clock that runs 24x5."""
_NUMBERED = re.compile(r"(?P<scale>Severity |S|Level |Category |Class |)(?P<level>[1-5一二三四])级?")
_DIGITS = str.maketrans("一二三四", "1234")


@dataclass(frozen=True)
class Entry:
    """A key of a terms file, or one item of a list there."""

    key: str
    value: Any
    sources: Sequence[Cited]
    obstacle: str | None = None
    """Why it cannot stand as a term."""
    remark: str | None = None

    def add_to(self, terms: dict[str, Any]) -> None:
        if self.key in LISTS:
            terms.setdefault(self.key, []).append(self.value)
        else:
            terms[self.key] = self.value


def write_terms(entries: Sequence[Entry]) -> str:
    lines = [_PREAMBLE]
    previous = None
    for entry in (entry for entry in entries if entry.obstacle is None):
        listed = entry.key in LISTS
        if not (previous and previous.key == entry.key):
            lines += ["", f"{entry.key}:"] if listed else [""]
        body = [] if listed and previous and previous.sources == entry.sources else list(_citations(entry))
        lines += [("  " if listed else "") + line for line in (*body, *_as_lines(entry))]
        previous = entry
    if left_out := [entry for entry in entries if entry.obstacle]:
        lines += ["", "# Read, but not part of the terms above:"]
    for entry in left_out:
        lines += ["#", *_comment(f"{entry.key}: {entry.obstacle}"), *_citations(entry)]
        if entry.value is not None:
            lines += [f"#   {line}" for line in _as_lines(entry)]
    return "\n".join(lines) + "\n"


def _as_lines(entry: Entry) -> list[str]:
    value = [entry.value] if entry.key in LISTS else {entry.key: entry.value}
    flow = None if isinstance(entry.value, dict) else False
    text = yaml.safe_dump(value, allow_unicode=True, sort_keys=False, default_flow_style=flow, width=10_000)
    return text.splitlines()


def _citations(entry: Entry) -> Iterator[str]:
    for page, quote in dict.fromkeys((source.page, source.quote) for source in entry.sources):
        yield from _comment(f'Page {page}: "{quote}"')
    if entry.remark:
        yield from _comment(entry.remark)


def _comment(text: str) -> list[str]:
    # A line break of any kind would end the comment, and let the contract's text become a term.
    printable = "".join(character if character.isprintable() else " " for character in text)
    lines = textwrap.wrap(" ".join(printable.split()), 104, break_on_hyphens=False)
    return [f"# {line}" for line in lines]


def entries_of(proposal: ProposedTerms) -> list[Entry]:
    """Each part is tried on top of those before it, by the checks that confirmed terms must pass."""
    entries: list[Entry] = []
    for entry in _candidates(proposal):
        if entry.obstacle is None and entry.key != "unread":
            entry = replace(entry, obstacle=_refusal([*entries, entry]))
        entries.append(entry)
    return entries


def unread_of(proposal: ProposedTerms) -> tuple[Unread, ...]:
    """With what was read and cannot stand as a term, which would otherwise count as nothing."""
    unread = {each.quote: each for each in proposal.unread}
    # Holidays change an amount only where a late ticket earns one.
    is_timed = any(credit.metric != "uptime" for credit in proposal.credits)
    topics: dict[str, Topic] = _TOPICS | ({"holidays": "exclusion"} if is_timed else {})
    for entry in entries_of(proposal):
        for source in entry.sources if entry.obstacle else ():
            topic = "cap" if isinstance(source, ProposedCap) else topics.get(entry.key)
            if topic and not any(source.quote in quote for quote in unread):
                place = source.model_dump(include=set(Cited.model_fields))
                why = f"Left out of {entry.key}: {entry.obstacle}."
                unread[source.quote] = Unread(topic=topic, why=why, **place)
    return tuple(sorted(unread.values(), key=lambda each: each.page))


def terms_of(entries: Sequence[Entry]) -> TermsFile | None:
    terms, counts = _terms(entries), Counter[str]()
    account = next((entry.value for entry in entries if entry.key == "account"), None)
    quotations = []
    for entry in (entry for entry in entries if entry.obstacle is None):
        term = f"{entry.key}.{counts[entry.key]}" if entry.key in LISTS else entry.key
        counts[entry.key] += 1
        cited = dict.fromkeys((source.page, source.quote) for source in entry.sources)
        quotations += [Quotation(term=term, page=page, quote=quote) for page, quote in cited]
    has_any = terms.targets or terms.uptime or terms.credits or terms.plans or terms.unread
    return TermsFile(terms, account, tuple(quotations)) if has_any else None


def _terms(entries: Sequence[Entry]) -> Terms:
    data: dict[str, Any] = {}
    for entry in entries:
        if entry.obstacle is None and entry.key != "account":
            entry.add_to(data)
    return Terms.model_validate(data)


def _refusal(entries: Sequence[Entry]) -> str | None:
    try:
        _terms(entries).check(fee_may_be_missing=True)
    except ValidationError as error:
        return error.errors()[0]["msg"].removeprefix("Value error, ")
    except InvalidInput as error:
        return error.reason
    return None


def _entry(key: str, value: Any, *sources: Cited, obstacle: str | None = None) -> Entry:
    return Entry(key, value, sources, obstacle)


def _fields(part: Cited, *, without: Sequence[str] = ()) -> dict[str, Any]:
    left_out = {"page", "quote", *without}
    return part.model_dump(mode="json", exclude_defaults=True, exclude_none=True, exclude=left_out)


def _candidates(proposal: ProposedTerms) -> Iterator[Entry]:
    for key in (*_STATED.split(), "invoiced_in", "timezone", "minimum_credit"):
        if stated := getattr(proposal, key):
            yield _entry(key, _fields(stated)["value"], stated)
    yield from _calendars(proposal)
    codes = _helpdesk_codes(proposal)
    if names := {each.name: each.priority for each in proposal.priorities} | codes:
        remark = _ASSUMED if codes else None
        yield replace(_entry("priorities", names, *proposal.priorities), remark=remark)
    uptime, shortest = _general_uptime(proposal), proposal.shortest_outage
    for plan in proposal.plans:
        own, period = plan.uptime, (uptime and uptime.period) or "month"
        if own and (own.business_hours_only or (own.period or period) != period):
            yield _entry("plans", None, own, obstacle="a plan cannot have its own period or hours for uptime")
            own = None
        percent = {"uptime_percent": _fields(own)["percent"]} if own else {}
        yield _entry("plans", {"name": plan.name, **percent}, *filter(None, [own]))
    planned = [(target, {"plan": plan.name}) for plan in proposal.plans for target in plan.targets]
    for target, on_plan in (*((target, {}) for target in proposal.targets), *planned):
        lacks_hours = target.calendar == BUSINESS and not proposal.business_hours
        obstacle = "it needs business hours, which were not found" if lacks_hours else None
        yield _entry("targets", _fields(target) | on_plan, target, obstacle=obstacle)
    limited = _NOT_IN_BUSINESS_HOURS if uptime and uptime.business_hours_only else None
    if uptime:
        value = _fields(uptime) | ({"shortest_outage": shortest.value} if shortest else {})
        yield _entry("uptime", value, uptime, *filter(None, [shortest]), obstacle=limited)
    elif shortest:
        yield _entry("shortest_outage", shortest.value, shortest, obstacle="no uptime is promised to all")
    yield from _remedies(proposal, limited)
    for exclusion in proposal.exclusions:
        words = {} if exclusion.authorized_channels else {"quote": exclusion.quote}
        yield _entry("exclusions", _fields(exclusion) | words, exclusion)
    for clause in proposal.unread:
        yield _entry("unread", clause.model_dump(exclude_none=True))
    for note in proposal.notes:
        yield _entry("note", None, note, obstacle=note.message)


def _calendars(proposal: ProposedTerms) -> Iterator[Entry]:
    hours, calendars = proposal.business_hours, {}
    targets = (*proposal.targets, *(each for plan in proposal.plans for each in plan.targets))
    sources = [each for each in targets if each.calendar == WEEKDAYS][:1]
    own = _fields(hours, without=["clause", "excludes_holidays"]) if hours else {}
    if hours:
        calendars[BUSINESS] = own
    if sources:
        calendars[WEEKDAYS] = own | weekdays().model_dump(mode="json", include={"hours"})
    if calendars:
        yield _entry("calendars", calendars, *filter(None, [hours]), *sources)
    if hours and hours.excludes_holidays and not hours.country:
        yield _entry("holidays", None, hours, obstacle="add their dates or their country to the calendar")


def _general_uptime(proposal: ProposedTerms) -> Uptime | None:
    """A plan has only a percentage of its own. Where each has one, the general target can hold the rest."""
    promises = [plan.uptime for plan in proposal.plans if plan.uptime]
    if proposal.uptime or not promises or len(promises) < len(proposal.plans):
        return proposal.uptime
    lowest = min(promises, key=lambda each: each.percent)
    return lowest if proposal.shortest_outage or lowest.period not in (None, "month") else None


def _helpdesk_codes(proposal: ProposedTerms) -> dict[str, str]:
    """P1 for "Severity 1" and so on, where the contract has one scale of another name, counted from 1."""
    targets = (*proposal.targets, *(target for plan in proposal.plans for target in plan.targets))
    levels = [_NUMBERED.fullmatch(target.priority) for target in targets if target.priority]
    numbered = [level for level in levels if level]
    if len(numbered) < len(levels) or len({level["scale"] for level in numbered}) > 1:
        return {}
    return {f"P{level['level'].translate(_DIGITS)}": level[0] for level in numbered}


def _remedies(proposal: ProposedTerms, limited: str | None) -> Iterator[Entry]:
    window, credits = proposal.claim_window, proposal.credits
    caps = [cap for cap in (proposal.cap, *proposal.other_caps) if cap]
    claim: dict[str, Any] = {}
    if window and credits and window.after != "other":
        unit, count = window.model_dump(include={"days", "months", "cycles"}, exclude_none=True).popitem()
        claim = {f"claim_within_{'working_days' if window.business_days else unit}": count}
        claim |= {} if window.after == "breach" else {"claim_from": window.after}
    elif window:
        obstacle = _ODD_START if credits else "no credit was found"
        yield _entry("claim_window", _fields(window), window, obstacle=obstacle)
    # A cap on several credits holds for their sum, so it cannot be written on each.
    single = {c.metric for c in credits if len({o.priority for o in credits if o.metric == c.metric}) == 1}
    own = [cap for cap in caps if not _cap_obstacle(cap) and cap.metric in single]
    short = [c for c in caps if not c.metric and c.fee == c.period and 0 < (c.percent or 0) <= 100]
    short = [cap for cap in short if len(credits) == 1 and cap.plan in (None, credits[0].plan)]
    for credit in credits:
        is_usual = credit.percent_per_breach and credit.fee == "year" and proposal.annual_value
        value = _fields(credit, without=["fee"] if is_usual else []) | {
            f"cap_percent_per_{cap.period}": _fields(cap)["percent"] for cap in short
        }
        limits = [cap for cap in own if cap.metric == credit.metric and cap.plan in (None, credit.plan)]
        value |= {"caps": list(map(_cap, limits))} if limits else {}
        is_claimed = claim and (credit.metric == "uptime" or claim.get("claim_from") != "outage_end")
        why = _ODD_FEE if credit.fee == "other" else limited if credit.metric == "uptime" else None
        sources = [credit, *short, *limits, *([window] if window and is_claimed else [])]
        yield _entry("credits", value | (claim if is_claimed else {}), *sources, obstacle=why)
    for cap in (cap for cap in caps if cap not in (*own, *short)):
        shared = f"it limits the {cap.metric} credits together, and no others" if cap.metric else None
        yield _entry("caps", _cap(cap), cap, obstacle=_cap_obstacle(cap) or shared)


def _cap(cap: ProposedCap) -> dict[str, Any]:
    return _fields(cap, without=["metric", *(["fee"] if cap.fee == cap.period else [])])


def _cap_obstacle(cap: ProposedCap) -> str | None:
    return "it is not for a breach, a month, a quarter or a year" if cap.period in (None, "term") else None
