"""The promised uptime, and credits that depend on it: a scale of bands, or a share for each hour."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from pydantic import ValidationError

from adapters.contracts.document import MAX_PASSAGE, Document, Passage
from adapters.contracts.limits import FEE, about_credits, fee_of, period_in
from adapters.contracts.proposal import Fee, ProposedCredit, Uptime, cite
from adapters.contracts.quantities import durations, percentages, show
from adapters.contracts.vocabulary import BUSINESS_TIME, CREDIT, EXAMPLE, UPTIME, clocks_named, words
from domain.sla.terms import Tier

_PROMISES = words(
    r"uptime:|commit|guarantee|at least|target|maintain|(?:shall|will) (?:be|make)|不低于|保证|承诺"
)
_BOUND = words(
    r"(?:(?P<at_most>less than or equal to|equal to or (?:less|lower) than|at or below|at most|<=|≤|不高于)"
    r"|(?P<at_least>(?:greater|more) than or equal to|equal to or (?:greater|higher|more) than|at or above"
    r"|at least|not? (?:less than|below)|>=|≥|不低于|[高大]于或?等于|等于或[高大]于)"
    r"|(?P<below>less than|lower than|below|under|<|[低小]于)|(?P<above>(?:greater|more|higher) than|above|>"
    r"|[高大]于))? ?(?<![\d.])(?P<figure>[5-9]\d(?:\.\d{1,4})?)(?![\d.]\d)"
)
_EACH_HOUR = words(
    r"\b(?:each|every|per)(?: (full|whole|complete|started|cumulative|continuous))? hour\b( or part)?"
)


def read_uptime(document: Document) -> Iterator[Uptime]:
    for sentence in document.sentences:
        text = sentence.text
        if (
            UPTIME.search(text)
            and _PROMISES.search(text)
            and not (CREDIT.search(text) or EXAMPLE.search(text))
        ):
            shares = [each.value for each in percentages(text)]
            if (
                len(shares) == 1
                and 90 <= shares[0] <= 100
                and not re.search(r"(?i)below|(?<!not )less than|<", text)
            ):
                limited = bool(BUSINESS_TIME.search(text))
                yield Uptime(
                    percent=shares[0], period=period_in(text), business_hours_only=limited, **cite(sentence)
                )


def read_uptime_credits(document: Document) -> Iterator[ProposedCredit]:
    tabled = list(_tabled_scales(document))
    yield from tabled
    bands: list[tuple[Passage, Tier | None, Fee | None]] = []
    for sentence, earlier in about_credits(document):
        if UPTIME.search(sentence.text) and (hourly := _hourly(sentence)):
            yield hourly
        elif UPTIME.search(" ".join([*earlier[-1:], sentence.text])) and not clocks_named(sentence.text):
            bands += [(sentence, tier, fee) for tier, fee in _bands(sentence.text)]
    tiers, fees = tuple(tier for _, tier, _ in bands if tier), {fee for _, _, fee in bands}
    if not tabled and bands and len(tiers) == len(bands) and len(fees) == 1:
        source = document.span([sentence for sentence, _, _ in bands])
        yield _scale(source, tiers, fees.pop(), source.text)


def _scale(source: Passage, tiers: tuple[Tier, ...], fee: Fee | None, about: str) -> ProposedCredit:
    return ProposedCredit(
        metric="uptime", tiers=tiers, period=period_in(about), fee=fee or "other", **cite(source)
    )


def _bands(text: str) -> Iterator[tuple[Tier | None, Fee | None]]:
    """In a sentence, a rate is a share of a fee, and the other percentages bound its band."""
    for part in re.split(r";| OR |\.(?= )|,? (?:and|or) (?=\d{1,3}% of)", text):
        shares = list(percentages(part))
        rates = [(share, fee) for share in shares if (fee := fee_of(part, share.start, share.end))]
        bounds = [
            share for share in shares if share.value >= 80 and all(share is not rate for rate, _ in rates)
        ]
        if bounds and len(shares) > len(bounds):
            is_clear = len(rates) == 1 and len(shares) == len(bounds) + 1
            band = " ".join(part[max(0, bound.start - 30) : bound.end] for bound in bounds)
            yield (_tier(band, rates[0][0].value), rates[0][1]) if is_clear else (None, None)


def _tier(band: str, percent: Decimal) -> Tier | None:
    figures = {Decimal(found["figure"]): found for found in reversed(list(_BOUND.finditer(band)))}
    bounds: dict[str, Any] = {}
    for figure, found in figures.items():
        side = next((side for side in ("at_most", "at_least", "below", "above") if found[side]), None)
        if side is None and len(figures) != 2:
            return None
        bounds[side or ("at_least" if figure == min(figures) else "at_most")] = figure
    try:
        return Tier(percent=percent, **bounds) if len(bounds) == len(figures) else None
    except ValidationError:
        return None


def _tabled_scales(document: Document) -> Iterator[ProposedCredit]:
    """A header that names uptime and then credit, over rows that each end in a percentage."""
    lines = [line for line in document.lines if len(line.text) <= MAX_PASSAGE and re.search(r"\w", line.text)]
    for place, header in enumerate(lines):
        uptime, credit = UPTIME.search(header.text), CREDIT.search(header.text)
        if not (uptime and credit and uptime.start() < credit.start() and len(header.text) < 140):
            continue
        rows = []
        for line in lines[place + 1 : place + 12]:
            if (
                line.opens_clause
                or len(line.text) > 120
                or "%" not in line.text
                or not _BOUND.search(line.text[:50])
            ):
                break
            rows.append(line)
        tiers = [
            _row_tier(row.text)
            for row in rows
            if not re.search(r"(?i)(?:(?<![\d.])0 ?%|none|no credit)\W*$", row.text)
        ]
        if tiers and all(tiers):
            around = lines[max(0, place - 3) : place + len(rows) + 4]
            yield _scale(
                document.span([header, *rows]), tuple(filter(None, tiers)), _fee_near(around), header.text
            )


def _row_tier(row: str) -> Tier | None:
    shares = list(percentages(row))
    if not shares or any(share.value < 50 for share in shares[:-1]):
        return None
    return _tier(row[: shares[-1].start], shares[-1].value)


def _fee_near(lines: Sequence[Passage]) -> Fee | None:
    phrases = re.findall(
        rf"(?i)(?:[\w']+ ){{0,2}}\w{{0,4}}{FEE}(?![a-z])", " ".join(line.text for line in lines)
    )
    periods = set(filter(None, map(period_in, phrases)))
    return periods.pop() if len(periods) == 1 else None


def _hourly(sentence: Passage) -> ProposedCredit | None:
    text = sentence.text
    each_hour = _EACH_HOUR.search(text)
    shares = [(found[0], *found.span()) for found in re.finditer(r"\b1/[1-9]\d{0,2}\b", text)]
    shares += [(show(share.value / 100), share.start, share.end) for share in percentages(text)]
    rates = [(share, fee) for share, start, end in shares if (fee := fee_of(text, start, end))]
    if not each_hour or not rates or clocks_named(text):
        return None
    longer = [
        length.within
        for length in durations(text)
        if re.search(r"(?i)(?:exceed|longer than|more than)[a-z ]{1,30}$", text[: length.start])
    ]
    started = each_hour[2] or each_hour[1] == "started"
    return ProposedCredit(
        metric="uptime",
        fraction_per_hour=rates[0][0],
        fee=rates[0][1],
        outage_longer_than=longer[0] if longer else None,
        hours_counted="started"
        if started
        else "completed"
        if each_hour[1] in ("full", "whole", "complete")
        else None,
        **cite(sentence),
    )
