"""What a customer asks for, and by when, apart from the tone."""

import re
from collections.abc import Iterator, Sequence

from adapters.signals.phrases import family
from adapters.signals.rules import is_negated
from adapters.signals.sentences import LIST_MARK, Sentence
from domain.signals import Demand, DemandKind

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_HOUR = r"(?:\d{1,2}(?::\d\d)? ?[ap]m|\d{1,2}:\d\d|noon|midnight|eod|eow|cob|close of business)"
_PERIOD = rf"(?:business day|day|week|month|quarter|year|q[1-4]|{_MONTH})"
_DATE = (
    rf"(?:(?:this |next )?(?:mon|tues|wednes|thurs|fri|satur|sun)day(?:,? (?:{_DAY} {_MONTH}"
    rf"|{_MONTH} {_DAY}))?"
    rf"|today|tomorrow|tonight|(?:the )?end of (?:the |this |next )?{_PERIOD}|(?:this|next) {_PERIOD}"
    rf"|\d{{4}}-\d\d-\d\d|\d{{1,2}}/\d{{1,2}}(?:/\d{{2,4}})?|{_MONTH} {_DAY}(?:,? \d{{4}})?"
    rf"|(?:the )?{_DAY} (?:of )?{_MONTH}(?: \d{{4}})?|the \d{{1,2}}(?:st|nd|rd|th)|renewal|month[- ]end)"
)
_COUNT = "[0-9一二两三四五六七八九十半]{1,4}"
_DEADLINES = (
    rf"\b(?:within|in) (?:the next )?[\w-]{{1,12}} (?:business |working |calendar )?(?:minute"
    r"|hour|hr|day|week|month)s?\b"
    rf"|\bwithin (?:\d{{1,3}} ?h|the (?:hour|day|week|month))\b"
    rf"|\b(?:by|before|no later than|until) (?:{_HOUR}(?: (?:on )?{_DATE})?|{_DATE}(?: (?:at )?{_HOUR})?)\b"
    rf"|{_COUNT} ?个?(?:工作日|小时|天|日|周|星期|月)[之以]?内"
    r"|(?:[本这下]个?(?:周|星期)[一二三四五六日]?|(?:周|星期)[一二三四五六日]|[今明后][天日晚]"
    r"|[本这下]?个?月底?|年底"
    rf"|(?:{_COUNT}月)?{_COUNT}[日号]|{_COUNT}月底?|下班)(?:[上中下]午)?(?:下班|{_COUNT}点)?[之以]?[前内]",
    r"\b(?:today|tomorrow|tonight|(?:this|next) week|immediately|at once|right (?:now|away)|asap"
    r"|as soon as possible|without delay)\b|[今明]天|[本这]周|立即|立刻|马上|尽快",
)
_INLINE_ITEM = re.compile(r"(?<=[:：;；,，\s])[(（]?\d[)）、.](?!\d)\s?")


def demands(sentences: Sequence[Sentence]) -> Iterator[Demand]:
    lead: Sentence | None = None
    for sentence in sentences:
        mark = LIST_MARK.match(sentence.quote)
        if lead and mark:
            if item := sentence.quote[mark.end() :]:
                yield _demand(item, lead)
        elif sentence.quote.endswith((":", "：")):
            lead = sentence if sentence.has("list_lead") else None
        elif lead is None or sentence.opens_line:
            lead = None
            yield from _in_prose(sentence)


def _in_prose(sentence: Sentence) -> Iterator[Demand]:
    opening, *items = _INLINE_ITEM.split(sentence.quote)
    if len(items) > 1 and (lead := Sentence(0, opening)).has("list_lead"):
        yield from (_demand(quote, lead) for item in items if (quote := item.strip(" ;；,，")))
    elif asked := [match for match in sentence.find("demanding") if not is_negated(sentence, match)]:
        since = asked[0].start()
        demand = _demand(sentence.quote, sentence, since)
        if demand.deadline or (demand.kind is not DemandKind.OTHER and not sentence.has("labelling")):
            yield demand
            joined = (match.end() for match in sentence.find("and") if match.start() > since)
            further = {_demand(sentence.quote, sentence, start): None for start in joined}
            yield from (other for other in further if other != demand)


def _demand(quote: str, lead: Sentence, since: int = 0) -> Demand:
    """The thing named first after the asking is the thing asked for."""
    asked = Sentence(0, quote)
    named = [
        (match.start() < since, match.start(), kind)
        for kind in family("demand")
        for match in asked.find(f"demand.{kind}")
        if not is_negated(asked, match)
    ]
    kind = DemandKind(min(named)[2]) if named else DemandKind.OTHER
    return Demand(kind=kind, quote=quote, deadline=_deadline(quote) or _deadline(lead.quote))


def _deadline(text: str) -> str | None:
    return next((match.group() for pattern in _DEADLINES if (match := re.search(pattern, text, re.I))), None)
