"""Times, durations, codes and people's text, as a page shows them."""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime
from typing import Any

from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from domain.moments import instant, show_moment
from domain.money import show_amount
from projections.findings.wording import counted

DONE = {
    "opened": "The case is open.",
    "proposed": "The proposal is recorded. Nothing is posted until it is issued.",
    "approved": "Approved.",
    "rejected": "Rejected.",
    "issued": "Issued, and posted to the account.",
    "withdrawn": "Withdrawn.",
    "drafted": "The draft is saved.",
    "resubmitted": "The reply is resubmitted, and waits for approval.",
    "unchanged": "You changed nothing, so it stays as it was.",
    "queued": "The reply is queued.",
    "guided": "The guidance is recorded.",
    "uploaded": "The file is stored.",
    "known": "That file was on the case already.",
    "asked": "The question is in the queue.",
    "filed": "The message is filed under this case.",
    "transaction_filed": "The transaction is filed.",
    "closed": "The case is closed.",
    "closed_with_commitments": "The case is closed, but a commitment is still outstanding.",
    "dismissed": "Dismissed. It stays in the ledger.",
    "recorded": "Recorded.",
    "confirmed": "The terms are confirmed.",
    "read": "The contract is stored. Check its terms against the document.",
    "known_contract": "The contract is stored, and its terms are these.",
    "nothing": "There was nothing to do.",
    "logged": "The ticket is logged.",
    "corrected": "Corrected. The timeline keeps what it was.",
    "moved": "Moved.",
    "merged": "Merged.",
    "retracted": "Taken back. It stays in the ledger, and counts for nothing.",
    "known_booking": "That transaction was on record already.",
    "requested": "This needs the person or a second admin. Your request waits for one of them.",
    "revoked": "The token is revoked.",
    "policy": "The policy is changed.",
    "held": "The hold is placed.",
    "erased": "Erased. This is the receipt.",
    "signed_out": "You are signed out.",
}
"""A redirect names one of these, so that no address can put words of its own on a page."""

_LABELS = {
    "pending_legal": "Waits for legal",
    "non_authorized_channel": "Unauthorised channel",
    "sla_exemption_clause": "Exclusion clause",
    "sales_overcommit": "Promise by sales",
    "escalated": "Waits for approval",
}
_CAPITALS = re.compile(r"\b(sla|p[0-9])\b")
_TONES = {
    "bad": "critical breached overdue failed blocked rejected reversed",
    "warn": "high missed pending_legal escalated draft outcome_unknown provisional waiting",
    "info": "open medium running paused approved queued sending confirmed",
    "good": "met issued sent kept resolved given_by_phone given_in_chat answered",
}
_TONE_OF = {code: tone for tone, codes in _TONES.items() for code in codes.split()}


def label(code: object) -> str:
    words = _CAPITALS.sub(lambda word: word[0].upper(), str(code).replace("_", " "))
    return _LABELS.get(str(code)) or words[:1].upper() + words[1:]


def tone(code: object) -> str:
    return _TONE_OF.get(str(code), "plain")


def day(moment: date) -> str:
    return f"{moment.day} {moment:%b %Y}"


def when(moment: date) -> str:
    if not isinstance(moment, datetime):
        return day(moment)
    zone = name if (name := moment.tzname() or "").isalpha() else show_moment(moment)[17:]
    return f"{day(moment)}, {moment:%H:%M} {zone}"


def typed(moment: date) -> str:
    """As a field for a date and time holds it."""
    if not isinstance(moment, datetime):
        return f"{moment}T00:00"
    detail = "milliseconds" if moment.microsecond else "seconds" if moment.second else "minutes"
    return moment.replace(tzinfo=None).isoformat(timespec=detail)


def _in_readers_zone(show: Callable[[date], str]) -> Callable[[Context, date], str]:
    @pass_context
    def shown(context: Context, moment: date) -> str:
        is_instant = isinstance(moment, datetime) and moment.tzinfo
        return show(instant(moment).astimezone(context["visit"].zone) if is_instant else moment)

    return shown


def duration(minutes: int) -> str:
    """In hours, since a day of counted time may be a business day."""
    hours, rest = divmod(minutes, 60)
    if not hours:
        return f"{rest} min"
    return f"{hours:,} h {rest} min" if rest and hours < 100 else f"{hours:,} h"


def from_now(moment: datetime, now: datetime) -> str:
    minutes = round((moment - now).total_seconds() / 60)
    size = abs(minutes)
    if size == 0:
        return "now" if moment > now else "just now"
    span = (
        counted(size // 1440, "day")
        if size >= 2880
        else duration(size if size < 180 else round(size / 60) * 60)
    )
    return f"in {span}" if minutes > 0 else f"{span} ago"


FILTERS: dict[str, Callable[..., Any]] = {
    "label": label,
    "tone": tone,
    "day": _in_readers_zone(day),
    "when": _in_readers_zone(when),
    "typed": _in_readers_zone(typed),
    "duration": duration,
    "from_now": from_now,
    "counted": counted,
    "money": show_amount,
}


_HAN = re.compile("[\u3400-\u9fff]")
_LATIN_WORD = re.compile("[A-Za-z]+")
_KANA = re.compile("[\u3041-\u30fa]")


def text(value: object) -> Markup:
    return marked(str(value), ())


def marked(whole: str, quotes: Iterable[str]) -> Markup:
    """Quotations that overlap become one mark. One that is not in the text is passed over."""
    pieces, done = [], 0
    for start, end in _spans(whole, quotes):
        pieces += [escape(whole[done:start]), Markup("<mark>{}</mark>").format(whole[start:end])]
        done = end
    body = Markup().join([*pieces, escape(whole[done:])])
    # The language chooses the forms of Han characters, and a screen reader's voice.
    sample = whole[:1000]
    if len(_HAN.findall(sample)) > len(_LATIN_WORD.findall(sample)):
        language = "ja" if _KANA.search(sample) else "zh"
        return Markup('<bdi lang="{}">{}</bdi>').format(language, body)
    return body if whole.isascii() else Markup("<bdi>{}</bdi>").format(body)


def _spans(whole: str, quotes: Iterable[str]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(filter(None, (_find(whole, quote) for quote in quotes))):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _find(whole: str, quote: str) -> tuple[int, int] | None:
    """Mail is wrapped, so any run of spaces stands for any other."""
    words = quote.strip("… ").split()
    found = re.search(r"\s++".join(map(re.escape, words)), whole) if words else None
    return found.span() if found else None
