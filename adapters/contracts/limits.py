"""What bounds a credit: its caps and its minimum."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from adapters.contracts.fields import Field, Fields
from adapters.contracts.figures import ODD_FEE, Figure, Found, Statement, figures, period_in, whole_fee
from adapters.contracts.proposal import CapPeriod, Fee, ProposedCap, Stated, cite
from adapters.contracts.quantities import LEAST_UPTIME
from adapters.contracts.vocabulary import CREDIT, priorities, subjects, words
from domain.money import Money

CAP = words(
    r"(?:\b(?:(?:will|shall|may|can|must) ?not|never|won't|can't|(?:in|under|at) no \w+|nor)\b"
    r"(?:(?!only if)[^;%]){0,200}?"
    r"|\bnot? (?:\w+ ){0,3})\b(?:exceed|(?:more|greater) than(?! \d\d\.\d)|in excess of)|\bcap(?:ped"
    r"|s)?\b(?: at)?|\bmax(?:imum)?\b(?: total)?|(?<!not )\blimited to|\bup to\b(?! "
    r"(?:but|and|\d\d\.\d))|\bat most\b|\b(?:cumulative|accumulate) beyond|\bceiling\b"
    r"|^the most\b|\btops? out|\blimit (?:of|is|on)|不[得会应]?[超高][过于](?!9\d)|上限|最[高多]|封顶"
)
_NO_PLAIN_CAP = words(
    r"\b(?:greater|lesser|lower|higher) of|whichever|\bincrease|\braise|\bterminate\b|\baverage|\bpreceding"
    r"|\bprevious|\bprior\b|\b(?:short|long)er than|涨|上调"
)
_OF_THE_WHOLE = words(r"\btotal|\baggregate|\bcumulative|\bcombined|\ball\b|\btogether|\boverall|累计|总额")
_IN_A = (
    r"\b(?:per|in|each|any|every|for|within|during|over|a)(?: (?:a|any|one|single|given|that|the|each"
    r"|same|relevant|applicable)){0,3}(?: [a-z]+)? "
)
_PERIODS: dict[CapPeriod, re.Pattern[str]] = {
    "breach": words(
        r"\b(?:per|for (?:each|any|an?)|any (?:one|single)|a single)(?: one| single| individual)? "
        r"(?:breach|incident|ticket|outage|interruption)|单次"
    ),
    "12_months": words(r"(?:12|twelve)(?: \(12\))?[- ](?:consecutive )?months?\b"),
    "month": words(
        _IN_A + r"(?:month(?!ly|')|billing (?:cycle|period|month))|[每当单]个?(?:自然)?月(?!度?服务费)"
        r"|\bmonthly (?:service )?(?:credit|cap|limit|max)"
    ),
    "quarter": words(_IN_A + r"quarter\b|[每当单]个?季"),
    "year": words(
        _IN_A + r"(?:year|annum)\b|[每全当]一?个?(?:合同|自然)?年|年度(?:内|累计)"
        r"|\b(?:annual|yearly) (?:service )?(?:credit|cap|limit|max)"
    ),
    "term": words(_IN_A + r"(?:term|subscription period)\b|合同期|服务期"),
}
_MINIMUM = words(
    r"\bonly\b.{0,120}(?:greater than|more than|exceeds?|at least) [a-z. ]{0,24}\(?$|\bno "
    r"(?:service )?credits?\b.{0,80}(?:less than|under|below) $|^(?:service )?credits? (?:of )?"
    r"(?:less than|under|below) $"
)
_A_LIMIT = words(r"they\b|(?:the )?(?:\w+ )?(?:cap|maximum|total)\b")
_AN_OFFER = words(r"up to(?! a (?:cap|max|limit))|最高")
_FOR_EACH = words(
    r"\b(?:each|every|per) (?:\w+ ){0,2}(?:hour|minute|day|user|seat)|\b(?:in|on) (?:\w+ ){1,2}order form"
    r"|set out|specified"
)
_OF_TIME = words(r"(?!\)? of )|\)? of (?:\w+ ){0,2}(?:month|quarter|year|total)\b")
_JOINT = words(r",? (?:and|or|nor)\b|[;,]")

OWN = "own"
"""In place of a cap's metric: that of the credit in its own sentence."""


def before_the_cap(text: str) -> int:
    """Where a sentence turns from a credit to its limit. "Not more than 99%" bounds uptime instead."""
    turns = (each for each in CAP.finditer(text) if not re.match(r"\W*[89]\d(?!\d)", text[each.end() :]))
    return next((each.start() for each in turns), len(text))


def _caps(said: list[Statement], usual: Fee | None) -> Iterator[Found[ProposedCap]]:
    for statement in (each for each in said if each.on_credits):
        text = statement.passage.text
        turn = before_the_cap(text)
        before = [each for each in statement.figures if each.end <= turn]
        has_rate = any(
            each.is_rate or (each.kind == "percent" and each.value < LEAST_UPTIME) for each in before
        )
        # After a rate, "for each breach" belongs to the rate.
        start = max(text.rfind(",", 0, turn), before[-1].end) if has_rate else 0
        # An item may take its subject from the words above its list.
        subject = statement.passage.setting if statement.passage.bulleted and turn < 5 else ""
        is_a_cap = turn < len(text) and _is_a_cap(text, turn, subject, has_rate=has_rate)
        if not is_a_cap or priorities(text[start:]):
            continue
        is_whole, named = _OF_THE_WHOLE.search(text), subjects(text[text.rfind(";", 0, turn) + 1 :])
        metric = OWN if has_rate and not is_whole else None
        metric = named[0] if len(named) == 1 and (has_rate or not is_whole) else metric
        limits = _limits(statement, turn)
        periods = [f for f in statement.figures if f.time and f.time.unit == "month" and f.value == 12]
        for limit, following in zip(limits, [*limits[1:], None], strict=False):
            # Whatever limits credits next has its own period, whether or not it can be read.
            until = following.start if following else limit.end + before_the_cap(text[limit.end :])
            joint = _JOINT.search(text, limit.end, until) if until < len(text) else None
            end, next_start = joint.span() if joint else (len(text), len(text))
            if fields := _limit(limit, text[start:end], usual):
                cap = ProposedCap(**fields, metric=metric, **cite(statement.passage))
                yield statement.found(cap, limit, *(each for each in periods if start <= each.start < end))
            start = next_start


def read_caps(
    fields: Fields, said: list[Statement], signs: dict[str, str], usual: Fee | None
) -> Iterator[tuple[Field, Found[ProposedCap]]]:
    """A cell is put in the words of its labels."""
    for found in _caps([each for each in said if not each.passage.header], usual):
        yield fields.whole(found.parts[0][0]), found
    for field in fields.all:
        row = field.passage
        text = " ".join([*(each.text for each in field.labels if not each.plans), field.text])
        if row.header and CREDIT.search(text) and CAP.search(text):
            start = row.text.find(field.text)
            for found in _caps([Statement(replace(row, text=text), figures(text, signs), True, "")], usual):
                yield field, Found(found.term, [(row, start, start + len(field.text))])


def _is_a_cap(text: str, turn: int, subject: str, *, has_rate: bool) -> bool:
    """On credits, and not on liability. "A credit of up to 10%" is an offer of an unknown size."""
    is_liability = re.search(r"(?i)\bliabilit|责任", text) and not re.search("(?i)credit|违约金|代金券", text)
    is_offer = _AN_OFFER.match(text, turn) and not (has_rate or _OF_THE_WHOLE.search(text))
    is_odd = _NO_PLAIN_CAP.search(text) or _FOR_EACH.search(text, turn)
    is_on_credits = CREDIT.search(f"{subject} {text}") or has_rate or _A_LIMIT.match(text)
    return bool(is_on_credits) and not (is_liability or is_offer or is_odd)


def _limits(statement: Statement, turn: int) -> list[Figure]:
    text, after = statement.passage.text, [each for each in statement.figures if each.start > turn]
    if after or not period_in(text):
        return [
            one for one in after if one.is_rate or (one.kind == "percent" and _OF_TIME.match(text, one.end))
        ]
    verbs = (*CAP.finditer(text, turn), *re.compile(r" (?:is|be)\b").finditer(text, turn))
    return list(filter(None, (whole_fee(text, verb.end()) for verb in verbs)))[:1]


def _limit(figure: Figure, text: str, usual: Fee | None) -> dict[str, Any] | None:
    period = next((period for period, pattern in _PERIODS.items() if pattern.search(text)), None)
    # A period that is named and not understood must not give way to the usual one.
    if (
        not period
        and not figure.time
        and period_in(text) not in (None, figure.fee, None if figure.money else usual)
    ):
        return None
    if figure.kind != "percent":
        return {"period": period, "amount": figure.money, "days": int(figure.value) or None}
    implied = {"month": "month", "quarter": "quarter", "year": "year", "term": "other", "12_months": "other"}
    fee = implied.get(period or "", usual) if figure.fee in (None, "other") else figure.fee
    # Three months' fees with no period are hardly a cap for each month.
    is_clear = fee and (period or figure.value <= 100) and (fee != "other" or period == "term")
    limit = {"percent": figure.number, "fee": fee, "period": period or fee}
    return limit if is_clear and not ODD_FEE.search(text) else None


def read_minimums(said: list[Statement]) -> Iterator[Found[Stated[Money]]]:
    for statement in said:
        passage, sums = statement.passage, [each for each in statement.figures if each.money]
        if len(sums) == 1 and CREDIT.search(passage.text) and _MINIMUM.search(passage.text[: sums[0].start]):
            minimum = Stated[Money].model_validate({"value": sums[0].money, **cite(passage)})
            yield statement.found(minimum, *sums)
