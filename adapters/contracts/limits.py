"""What bounds a credit: the fee that it is a share of, its cap, and the time in which to claim it."""

import re
from collections.abc import Iterator
from decimal import Decimal

from adapters.contracts.document import Document, Passage, plain
from adapters.contracts.proposal import CapPeriod, ClaimWindow, Fee, Note, ProposedCap, cite
from adapters.contracts.quantities import amounts, durations, percentages
from adapters.contracts.vocabulary import CREDIT, EXAMPLE, UPTIME, words
from domain.sla.periods import PeriodKind

_FEE_PERIODS: dict[PeriodKind, re.Pattern[str]] = {
    "month": words(r"\bmonth(?!s)|\bMRC\b|月"),
    "quarter": words(r"\bquarter|季"),
    "year": words(r"\bannual|\byear|\bACV\b|年"),
}
FEE = (
    r"(?:fees?|charges?|value|price|amounts?|subscription(?! (?:fee|price|charge))|ACV|MRC|invoice|bill"
    r"|费用?|[金总]额|总?价[值款]?)"
)
_FEE_AFTER = words(
    rf"\)? ?(?:(?:service )?credit )?(?:of|[×x*]) ?((?:[\w'-]+ ){{0,5}}?{FEE}\b)"
    r"((?: (?!each|every|per\b|where|if\b|when)\w+){0,8}? (?:for|in|during) (?:that|the|a"
    r"|such) (?:\w+ ){0,2}?(?:month|quarter|year))?"
)
_FEE_BEFORE = words(rf"((?:[a-z]+ ){{0,2}}{FEE} ?[×x*]|[一-鿿]{{0,7}}{FEE}(?:总额)?(?:的| ?[×x*])?) ?$")
_NOT_OWED_TO_CUSTOMER = words(
    r"\blate payment|\binterest\b|\boverdue (?:amount|invoice|payment)"
    r"|\b(?:customer|client) (?:shall|will|must) pay"
    r"|逾期付款|逾期支付|甲方应?(?:向乙方|按.{0,30}向乙方)|\bterminat\w+ (?:fee|charge)|\bconfidential"
)
_GIVES_BACK = words(
    r"\b(?:refund|deduct|discount|reduc|reimburs|compensat)\w*|\b(?:pays?|owes?) (?:to )?(?:the )?"
    r"(?:customer|client|you)|\b(?:receives?|entitled to|earns?) [^%,;]{1,40}%"
)

_CAP = words(
    r"\b(?:not|never|no (?:event|case|circumstances?)|nor)\b[^;%]{0,160}?\b(?:exceed|more than|greater than"
    r"|in excess of)"
    r"|\bno more than|\bcap(?:ped|s)?\b|\bmaximum\b|\blimited to|\bup to\b|\bat most\b|\bceiling\b|\blimit of"
    r"|不得?[超高][过于]|上限|最[高多]|封顶"
)
_NO_PLAIN_CAP = words(
    r"\b(?:greater|lesser|lower|higher) of|whichever|\bincrease|\braise|\bterminate\b|涨|上调"
)
_OF_THE_WHOLE = words(
    r"\btotal|\baggregate|\bcumulative|\bcap(?:ped)?\b|\bmaximum|^they\b|\b(?:refund|deduction|compensation)"
    r"|累计|总额|上限"
)
_IN_A = (
    r"\b(?:per|in|each|any|every|for|within|during|a)"
    r"(?: (?:a|any|one|single|given|that|the|each|same)){0,3}(?: [a-z]+)? "
)
_PERIODS: dict[CapPeriod, re.Pattern[str]] = {
    "month": words(
        _IN_A + r"month\b|[每当单]个?(?:自然)?月(?!度?服务费)|\bmonthly (?:credit )?(?:cap|limit|max)"
    ),
    "quarter": words(_IN_A + r"quarter\b|[每当单]个?季"),
    "year": words(
        _IN_A + r"(?:year|annum|(?:12|twelve)[- ]months?)\b|[每全当]一?个?(?:合同|自然)?年|年度(?:内|累计)"
        r"|\b(?:annual|yearly) (?:credit )?(?:cap|limit|max)"
    ),
    "term": words(_IN_A + r"(?:term|subscription period)\b|合同期|服务期"),
    "breach": words(r"\b(?:per|any (?:one|single)|a single) (?:breach|incident|ticket)|单次"),
}
_MONTHS_FEE = words(
    r"(?: total| amount)?(?: of)? (?:the|one month's|that month's) (?:total |monthly )?fees?\b"
)
_CLAIMS = words(r"\bclaim|\brequest|\bappl(?:y for|ication)|\bnotif(?:y|ies)|\bask")
_PROVIDER_ACTS = words(
    r"\b(?:issued?|appl(?:y(?! for)|ied)|pa(?:y|id)|process(?:ed)?|review(?:ed)?|validated?|respond"
    r"|evaluated?|credited|expires?|determine|decide|acknowledge|resolve|answer)\b"
)
_PROVIDER_WILL = words(r"\b(?:shall|will) (?:be )?(?:\w+ and )?" + _PROVIDER_ACTS.pattern)
_CLAIM_FOLLOWS = words(r"(?:.{0,50} to |之?内.{0,12})(?:claim|request|submit|申请|提出|索赔|主张)")
_DEADLINE = words(
    r"(?:within|later than|more than|has|have|(?:window|period|deadline)(?: is| of)?|[一-鿿:|]) ?$"
)
_STARTS = {
    "month_end": words(r"(?:end|close) of (?:\w+ ){0,3}month|month[- ]end|月[末底]|月度?结束|次月"),
    "quarter_end": words(r"(?:end|close) of (?:\w+ ){0,3}quarter|quarter[- ]end|季度?(?:末|结束)"),
    "other": words(
        r"end of|(?:of|after|from|following) (?:[\w']+ ){0,5}(?:invoice|report|statement|resol|clos|aware)"
        r"|结束|收到|解决"
    ),
}


def period_in(text: str) -> PeriodKind | None:
    named = [period for period, pattern in _FEE_PERIODS.items() if pattern.search(text)]
    return named[0] if len(named) == 1 else None


def fee_of(text: str, start: int, end: int) -> Fee | None:
    """What the share at this place is taken of, from the words that touch it."""
    found = _FEE_AFTER.match(text, end) or _FEE_BEFORE.search(text[max(0, start - 60) : start])
    if not found:
        return None
    if re.search(
        r"(?i)twelfth|1/\d|divided|pro[- ]?rat|[÷/] ?\d|十二分之",
        text[max(0, start - 30) : end + 70].replace(text[start:end], ""),
    ):
        return "other"
    return next(filter(None, (period_in(phrase) for phrase in found.groups() if phrase)), "other")


def about_credits(document: Document) -> Iterator[tuple[Passage, list[str]]]:
    """Each sentence that speaks of credits or follows one that does, with those before it."""
    earlier: list[str] = []
    since_credit = 99
    in_example = False
    for sentence in document.sentences:
        text = sentence.text
        if sentence.opens_clause:
            earlier, since_credit, in_example = [], 99, False
        gives_back = _GIVES_BACK.search(text) and re.search(r"(?i)\bmiss|\bbreach|\bfail|\blate\b", text)
        if CREDIT.search(text) or gives_back or re.match(r"(?i)(?:all |any |a )?claims?\b|.*索赔", text):
            since_credit = 0
        elif not (sentence.bulleted or sentence.cells):
            since_credit += 1
        is_liability = re.search(r"(?i)\bliabilit|责任", text) and not re.search(r"(?i)credit|违约金", text)
        if EXAMPLE.search(text):
            in_example = in_example or sentence.is_heading or text.endswith(":")
        elif since_credit <= 3 and not (in_example or is_liability or _NOT_OWED_TO_CUSTOMER.search(text)):
            yield sentence, earlier[-8:]
        earlier.append(text)


def read_caps(document: Document, signs: dict[str, str]) -> Iterator[ProposedCap]:
    for sentence, _ in about_credits(document):
        if found := cap_in(sentence, signs):
            yield found[1]


def further_caps(cap: ProposedCap) -> Iterator[Note]:
    """Only a sentence's first cap is read, and to drop another unremarked would overpay."""
    text = plain(cap.quote)
    marker = _CAP.search(text)
    shares = [share for share in percentages(text) if marker and share.start >= marker.end()]
    if len({share.value for share in shares if fee_of(text, share.start, share.end)}) > 1:
        message = "This sentence seems to set more than one cap. Only the first is proposed."
        yield Note(message=message, page=cap.page, quote=cap.quote, clause=cap.clause)


def cap_in(sentence: Passage, signs: dict[str, str]) -> tuple[int, ProposedCap] | None:
    """The cap that a sentence sets, and where its figure is about to be given."""
    for marker in _CAP.finditer(sentence.text):
        if cap := _cap(sentence, marker, signs):
            return marker.end(), cap
    return None


def _cap(sentence: Passage, marker: re.Match[str], signs: dict[str, str]) -> ProposedCap | None:
    text = sentence.text
    before, rest = text[: marker.start()], text[marker.end() :]
    if _NO_PLAIN_CAP.search(text) or not (CREDIT.search(text) or _OF_THE_WHOLE.search(text)):
        return None
    # After a rate, "for each breach" belongs to the rate.
    own = re.split(r"[,;]", before)[-1] + text[marker.start() :] if "%" in before else text
    period = next((period for period, pattern in _PERIODS.items() if pattern.search(own)), None)
    share = next((each for each in percentages(text) if each.start >= marker.end()), None)
    if marker[0] == "上限" and before.endswith("为"):
        share = next((each for each in percentages(text) if each.end == len(before) - 1), share)
    if share and not UPTIME.search(text, marker.end(), share.end + 14):
        fee = fee_of(text, share.start, share.end)
        if fee is None and (share.value > 80 or not (CREDIT.search(text) or period)):
            return None
        period = period or (None if fee == "other" else fee)
        return ProposedCap(percent=share.value, fee=fee, period=period, **cite(sentence))
    if not CREDIT.search(text):
        return None
    if money := next((money for start, _, money in amounts(rest, signs) if start < 40), None):
        return ProposedCap(amount=money, period=period, **cite(sentence))
    for length in durations(rest):
        if length.count and length.unit == "day" and re.match(r"'? of (?:\w+ )?service", rest[length.end :]):
            return ProposedCap(days=int(length.count), period=period, **cite(sentence))
    if _MONTHS_FEE.match(rest) and "month" in rest:
        return ProposedCap(percent=Decimal(100), fee="month", period=period or "month", **cite(sentence))
    return None


def read_claim_windows(document: Document) -> Iterator[ClaimWindow]:
    for sentence, _ in about_credits(document):
        text = sentence.text
        if re.search(r"(?i)terminate\b", text) or not (
            CREDIT.search(text) or re.search(r"(?i)\bclaim|索赔|申请", text)
        ):
            continue
        for length in durations(text):
            before = text[: length.start].rpartition(";")[2]
            after = re.split(r"[,;]", text[length.end :])[0]
            if length.count and length.unit in ("day", "week") and _is_time_to_claim(before, after):
                around = before[-16:] + after if re.search(r"[一-鿿]", text) else after
                start = next((name for name, pattern in _STARTS.items() if pattern.search(around)), "breach")
                days = int(length.count * (7 if length.unit == "week" else 1))
                yield ClaimWindow.model_validate(
                    {"days": days, "business_days": length.business, "after": start, **cite(sentence)}
                )


def _is_time_to_claim(before: str, after: str) -> bool:
    """As opposed to the time in which the provider answers a claim or pays it."""
    if not _DEADLINE.search(before[-30:]):
        return False
    if _CLAIM_FOLLOWS.match(after):
        return not re.search(r"(?i)\b(?:provider|supplier|vendor|we) ha(?:s|ve) $", before)
    last_act = max((act.end() for act in _PROVIDER_ACTS.finditer(before)), default=0)
    if _PROVIDER_WILL.search(before) and not re.search(
        r"(?i)\b(?:if|unless|provided|must)\b", before[last_act:]
    ):
        return False
    return bool(_CLAIMS.search(before, last_act))
