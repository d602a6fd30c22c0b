"""Writes a proposal as a terms file: each term under its quotation, and why the other parts are left out."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import yaml
from pydantic import ValidationError

from adapters.contracts.proposal import Cited, ProposedCap, ProposedTerms
from application.readers.ports import TermsFile
from domain.refusals import InvalidInput
from domain.sla.terms import Terms

LISTS = ("targets", "credits", "caps", "exclusions")
_PREAMBLE = "# Proposed from the contract's text, and not confirmed. Check each term against its quotation."

BUSINESS = "business"
"""The name of the calendar that holds the contract's business hours."""
_NUMBERED = re.compile(r"(?P<scale>Severity |S|Level |Category |Class |)(?P<level>[1-5一二三四])级?")
_DIGITS = str.maketrans("一二三四", "1234")


@dataclass(frozen=True)
class Entry:
    """A key of a terms file, or one item of a list there."""

    key: str
    value: Any
    sources: Sequence[tuple[int, str]]
    """Pages and quotations."""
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
    for page, quote in dict.fromkeys(entry.sources):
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
        if entry.obstacle is None:
            entry = replace(entry, obstacle=_refusal([*entries, entry]))
        entries.append(entry)
    return entries


def terms_of(entries: Sequence[Entry]) -> TermsFile | None:
    terms = _terms(entries)
    account = next((entry.value for entry in entries if entry.key == "account"), None)
    return TermsFile(terms, account) if terms.targets or terms.uptime else None


def _terms(entries: Sequence[Entry]) -> Terms:
    data: dict[str, Any] = {}
    for entry in entries:
        if entry.obstacle is None and entry.key != "account":
            entry.add_to(data)
    return Terms.model_validate(data)


def _refusal(entries: Sequence[Entry]) -> str | None:
    try:
        _terms(entries).check()
    except ValidationError as error:
        return error.errors()[0]["msg"].removeprefix("Value error, ")
    except InvalidInput as error:
        return "it needs annual_value, which was not found" if error.field == "annual_value" else error.reason
    return None


def _entry(key: str, value: Any, *sources: Cited, obstacle: str | None = None) -> Entry:
    return Entry(key, value, [(source.page, source.quote) for source in sources], obstacle)


def _fields(part: Cited, *, without: Sequence[str] = ()) -> dict[str, Any]:
    return part.model_dump(
        mode="json", exclude_defaults=True, exclude_none=True, exclude={"page", "quote", *without}
    )


def _candidates(proposal: ProposedTerms) -> Iterator[Entry]:
    for key in ("reference", "account", "starts", "ends", "annual_value", "timezone"):
        if stated := getattr(proposal, key):
            yield _entry(key, _fields(stated)["value"], stated)
    if hours := proposal.business_hours:
        yield _entry("calendars", {BUSINESS: _fields(hours, without=["clause", "excludes_holidays"])}, hours)
        if hours.excludes_holidays and not hours.country:
            yield _entry("holidays", None, hours, obstacle="add their dates or their country to the calendar")
    codes = _helpdesk_codes(proposal)
    if names := {each.name: each.priority for each in proposal.priorities} | codes:
        remark = (
            "Assumed, not quoted: a helpdesk's P1 is this contract's level 1, and so on." if codes else None
        )
        yield replace(_entry("priorities", names, *proposal.priorities), remark=remark)
    for target in proposal.targets:
        obstacle = "it needs business hours, which were not found" if target.calendar and not hours else None
        yield _entry("targets", _fields(target), target, obstacle=obstacle)
    for plan in proposal.plans:
        for target in plan.targets:
            yield _entry(
                "targets", _fields(target), target, obstacle=f"it holds only on the plan {plan.name}"
            )
    if uptime := proposal.uptime:
        obstacle = (
            "uptime is measured round the clock, not in business hours"
            if uptime.business_hours_only
            else None
        )
        yield _entry("uptime", _fields(uptime), uptime, obstacle=obstacle)
    yield from _remedies(proposal)
    for exclusion in proposal.exclusions:
        manual = None if exclusion.id == "non_authorized_channel" else "no recorded fact can trigger it"
        yield _entry("exclusions", _fields(exclusion), exclusion, obstacle=manual)
    for note in proposal.notes:
        yield _entry("note", None, note, obstacle=note.message)


def _helpdesk_codes(proposal: ProposedTerms) -> dict[str, str]:
    """P1 for "Severity 1" and so on, where the contract has one scale of another name, counted from 1."""
    levels = [_NUMBERED.fullmatch(target.priority) for target in proposal.targets if target.priority]
    numbered = [level for level in levels if level]
    if len(numbered) < len(levels) or len({level["scale"] for level in numbered}) > 1:
        return {}
    return {f"P{level['level'].translate(_DIGITS)}": level[0] for level in numbered}


def _remedies(proposal: ProposedTerms) -> Iterator[Entry]:
    cap, window = proposal.cap, proposal.claim_window
    shared: dict[str, Any] = {}
    sources: list[Cited] = []
    cap_obstacle = _cap_obstacle(cap) if cap and proposal.credits else "no credit was found"
    # A cap on several credits holds for their sum, so it cannot be written on each.
    inline = cap and cap.percent and not cap_obstacle and len(proposal.credits) == 1
    if cap and inline:
        shared[f"cap_percent_per_{cap.period}"] = _fields(cap)["percent"]
        sources.append(cap)
    if window and proposal.credits and not window.business_days and window.after != "other":
        shared["claim_within_days"] = window.days
        shared |= {} if window.after == "breach" else {"claim_from": window.after}
        sources.append(window)
    elif window:
        obstacle = (
            "it must be calendar days after the breach, month or quarter"
            if proposal.credits
            else "no credit was found"
        )
        yield _entry("claim_window", _fields(window), window, obstacle=obstacle)
    for credit in proposal.credits:
        usual_fee = credit.percent_per_breach and credit.fee == "year"
        unclear = (
            "the fee that it is a share of is not the year's, quarter's or month's"
            if credit.fee == "other"
            else None
        )
        value = _fields(credit, without=["fee"] if usual_fee else []) | shared
        yield _entry("credits", value, credit, *sources, obstacle=unclear)
    if cap and not inline:
        yield _entry(
            "caps", _fields(cap, without=[] if cap_obstacle else ["fee"]), cap, obstacle=cap_obstacle
        )


def _cap_obstacle(cap: ProposedCap) -> str | None:
    if cap.period not in ("month", "quarter", "year"):
        return "it is not for a month, a quarter or a year"
    return (
        "it is not a share of its own period's fee"
        if cap.percent and cap.fee not in (None, cap.period)
        else None
    )
