"""Amounts that a text quotes, and what each stands for. They are claims, never inputs to a credit."""

import re
from collections.abc import Iterator

from adapters.signals.phrases import family
from adapters.signals.sentences import Sentence, plain_form
from domain.amounts.prose import Amount, find_amounts
from domain.amounts.units import WORD_LIKE_CODES
from domain.signals import AmountKind, QuotedAmount
from domain.text import Folded

# A shared name, such as `$` or "rupees", stands for the currency that most who write it mean.
_USUAL = ("USD", "CNY", "INR")
_LARGE = re.compile(r"\d[,.]\d{3}|\d ?(?:[kmw百千]|bn)|[万亿]|thousand|illion\b")
# Most sentences hold no amount, and this tells so at a tenth of the cost.
_ANY_NUMBER = re.compile(r"(?i)\d|[十百千万亿元块]|hundred|thousand|illion|dollar|euro|pound")
_ALSO_COUNTS = ("块", "刀", "point", "points", "pt", "pts", "pound", "pounds", "won", "p")
# A number with no currency counts things when a noun follows it.
_COUNTED = re.compile(
    r"\s?(?:[%台个条次人套件天年月家名位]|小时|用户|粉丝|[-/:]\d)"
    r"| (?!(?:an?|per|in|on|for|to|of|and|or|but|so|this|last|next|because|due|over|from|which|that|is|was"
    r"|annual\w{0,2}|budget|contract|deal|loss|refund|credit|already|since|with|at|by)\b)[a-z]"
)
_PLANS = re.compile(
    r"(?:\b(?:estimates?|thinking of|signed off on|(?:expect|plan|prepared|willing) to (?:spend|invest))\b"
    r"|初步估计|预估|打算花)[^,;.，；\d]{0,24}$"
)


def quoted_amounts(sentence: Sentence) -> Iterator[QuotedAmount]:
    if not _ANY_NUMBER.search(sentence.quote):
        return
    folded = Folded(sentence.quote)
    for found in find_amounts(folded):
        spelled = folded.text[found.start : found.end]
        if not found.value or found.value >= 10**15 or not _may_be_money(folded.text, found):
            continue
        start, end = folded.span(found.start, found.end)
        kind = _kind(sentence, len(plain_form(sentence.quote[:start])), end - start)
        if kind is not AmountKind.OTHER or (found.name and found.name not in _ALSO_COUNTS):
            whole = found.value.to_integral_value()
            amount = whole if whole == found.value else found.value
            yield QuotedAmount(kind=kind, amount=amount, unit=_unit(found, spelled), quote=sentence.quote)


def _may_be_money(text: str, found: Amount) -> bool:
    if found.spelling == "foreign":
        return False
    if found.name:
        # Customers write in capitals too: "ALL 3 ORDERS".
        return bool(found.units) and found.name not in (*WORD_LIKE_CODES, "r")
    is_in_code = re.match(r"[a-z#/]", text[found.start - 1 : found.start])
    is_idiom = text[found.start] in "千万亿"
    is_large = _LARGE.search(text, found.start, found.end)
    return bool(is_large and not (is_in_code or is_idiom or _COUNTED.match(text, found.end)))


def _unit(found: Amount, spelled: str) -> str | None:
    if not found.units:
        return "CNY" if re.search("[万亿]", spelled) else None
    return found.units[0] if len(found.units) == 1 or found.units[0] in _USUAL else None


def _kind(sentence: Sentence, start: int, length: int) -> AmountKind:
    """The nearest word that says what the money is; one in the same clause beats one outside it."""
    candidates = []
    for kind in family("quoted"):
        for word in sentence.find(f"quoted.{kind}"):
            follows = word.start() >= start
            gap = (
                sentence.plain[start + length : word.start()]
                if follows
                else sentence.plain[word.end() : start]
            )
            pauses = len(re.findall(r",(?!\d)|\band\b", gap))
            # "Our contract" turns up in many sentences, so it must stand close to count.
            if kind != AmountKind.CONTRACT_VALUE or (len(gap) < 30 and not (follows and pauses)):
                candidates.append((pauses, len(gap) * (2 if follows else 1), kind))
    found = AmountKind(min(candidates)[2]) if candidates else AmountKind.OTHER
    before = sentence.plain[:start]
    is_open = found is AmountKind.OTHER or (found is AmountKind.CONTRACT_VALUE and "additional" in before)
    return AmountKind.BUDGET if is_open and _PLANS.search(before) else found
