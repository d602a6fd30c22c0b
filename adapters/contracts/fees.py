"""Finds the sentences about credits, and the fee that a percentage in them is taken of."""

import re
from collections.abc import Iterator

from adapters.contracts.document import Document, Passage
from adapters.contracts.proposal import Fee
from adapters.contracts.vocabulary import CREDIT, EXAMPLE, words
from domain.sla.periods import PeriodKind

_PERIODS: dict[PeriodKind, re.Pattern[str]] = {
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


def period_in(text: str) -> PeriodKind | None:
    named = [period for period, pattern in _PERIODS.items() if pattern.search(text)]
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
