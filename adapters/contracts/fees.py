"""What the customer pays, and whether the contract and its fee go on after its term."""

import re
from collections.abc import Iterator
from decimal import Decimal

from adapters.contracts.figures import FEE, Found, Statement, period_in
from adapters.contracts.proposal import Stated, cite
from adapters.contracts.vocabulary import CREDIT, PLAN, words
from domain.money import Money

RENEWS = words(
    r"\b(?:each|every) extension|"
    r"\brenew(?!al date)|\bmonth[- ]by[- ]month|\bevergreen|\broll(?:s|ed)? over|\bautomatically (?:be )?"
    r"(?:extend|continu)|\b(?:extend|continue)\w* automatically|\bmonth[- ]to[- ]month|\bcontinu\w+ "
    r"(?:\w+ ){0,3}(?:thereafter|until terminated|indefinitely)|续[约期签展]|顺延"
)
RISES = words(
    r"\bincrease|\buplift|\brises?\b|\braised?\b|\bgo(?:es)? up|\bescalat\w+ by|\bhigher\b|\bindex|上[涨调浮]"
)
_PER = words(
    r"\)?(?: \([^()]{1,30}\))?,?(?: (?:plus|excluding|excl\.|exclusive of) \w+,?)? ?"
    r"(?:(?:per|a|each|every|for each|/) ?(?:contract |calendar )?(?:year|annum|yr|month|mo\b|quarter"
    r"|[年月])|annually|monthly|yearly)"
)
_LABEL = words(
    rf"\b(?:annual|yearly|monthly|quarterly)(?: [a-z]+){{0,3}}? {FEE}|\b(?:ACV|MRC)\b|{FEE} "
    rf"(?:per|for each) (?:month|year)|(?:年度?|每?月度?)[一-鿿]{{0,6}}?{FEE}"
)
_NOT_THE_FEE = words(
    r"\breduc|\btraining|\boverage|\badd-on|\bextra\b|\bsurcharge|"
    r"\bliabilit|\binsur|(?:\bper|\beach|/) ?(?:\w+ )?(?:user|seat|device|unit|site|licen[cs]e|agent|server"
    r"|node|hour|GB)|\badditional|\boptional|\bif\b|\bexceed|\brenewal|\bminimum|\bup to|\bfrom [$€£]"
    r"|\bdiscount|\b(?:in|for|from|during) (?:the )?(?:year \w|(?:first|second|third) (?:\w+ )?(?:year"
    r"|month))|\bthereafter"
)
_AUTOMATIC = words(
    r"automatic|auto-?renew|\bunless\b|\b(?:shall|will|then|it|agreement|contract|subscription) renews?\b"
    r"|\bcontinues? (?:\w+ ){0,3}month[- ]to|^renewal\W|自动"
)
_AGAIN = words(
    r"successive|consecutive|subsequent|\b(?:terms|periods)\b|\b(?:each|every)\b|at a time|annually|rolling"
    r"|year to year|month[- ]to[- ]month|^renewal\W|每次|以此类推"
)
_UNSURE = words(
    r"\bmay\b|\bup to\b|\bnot\b|\bno\b|\bat (?:most|least)|\bcap|\bmaximum|\bCPI\b|\bRPI\b|\bindex"
    r"|\binflation|\bgreater of|\blesser of|\bfirst renewal|\bmutual|\boption|不超过|可以|协商"
)


def read_fees(said: list[Statement], period: str) -> Iterator[Found[Stated[Money]]]:
    for statement in said:
        text = statement.passage.text
        if (
            CREDIT.search(text)
            or _NOT_THE_FEE.search(text)
            or (statement.passage.header and PLAN.search(text + statement.passage.setting))
        ):
            continue
        start = 0
        for figure in statement.figures:
            if not figure.money:
                continue
            before, start = text[start : figure.start], figure.end
            labels, per = list(_LABEL.finditer(before)), _PER.match(text, figure.end)
            is_paid = re.search(
                r"(?i)\b(?:fee|charge|price|value|pay)|(?:subscription|services?|licen[cs]e) costs|费|金额",
                text[: figure.start] + statement.passage.setting,
            )
            named = (
                per[0]
                if per and is_paid
                else labels[-1][0]
                if labels and len(before) - labels[-1].end() < 90
                else ""
            )
            if (
                not per
                and labels
                and re.search(
                    r"(?i)\b(?:and|plus|set-?up|one-\w+|instal)",
                    re.sub(r"[A-Za-z -]+(?:ollars|uros|ounds) \($", "", before[labels[-1].end() :]),
                )
            ):
                continue
            if (
                period_in(named.replace("/mo", "/month").replace("yr", "year").replace("annum", "year"))
                == period
            ):
                yield statement.found(Stated[Money](value=figure.money, **cite(statement.passage)), figure)


def read_invoicing(said: list[Statement]) -> Iterator[Found[Stated[str]]]:
    """The currency of a fee that is whatever each month's invoice comes to."""
    for statement in said:
        text = statement.passage.text
        unit = re.search(
            r"\b(?:invoic|bill|charg)\w+\b.{0,60}\bin (EUR|USD|GBP|CHF|CNY|AUD|CAD|euros|US dollars"
            r"|pounds sterling)\b",
            text,
        )
        if unit and not statement.figures and period_in(text) == "month":
            code = {"euros": "EUR", "US dollars": "USD", "pounds sterling": "GBP"}.get(unit[1], unit[1])
            yield statement.found(Stated[str](value=code, **cite(statement.passage)))


def read_renewals(said: list[Statement]) -> Iterator[Found[Stated[int]]]:
    for statement in said:
        text = statement.passage.text
        verb = RENEWS.search(text)
        promise = (
            re.split(
                r"(?i)\bunless\b|\buntil\b|\bexcept\b|;|,? (?:and|with) (?:the |a )?(?:\w+ )?"
                r"(?:fees?|price|uplift)",
                text[verb.start() :],
            )[0]
            if verb
            else ""
        )
        if (
            not verb
            or not _AUTOMATIC.search(text)
            or _UNSURE.search(text[max(0, verb.start() - 24) : verb.end()])
            or re.search(
                r"(?i)mutual|\boption|\bonce\b|\bup to\b|\b(?:two|three|four|one) (?:\(\d\) )?"
                r"(?:further|additional|successive|more)",
                promise,
            )
        ):
            continue
        lengths = [
            each
            for each in statement.figures
            if each.time
            and each.time.unit in ("month", "year")
            and verb.start() < each.start < verb.start() + len(promise)
        ]
        months = {int(each.value * (12 if each.time and each.time.unit == "year" else 1)) for each in lengths}
        months = months or {
            count
            for count, name in ((12, r"annual|year"), (1, r"monthly|month[- ]to|(?:each|every|a) month"))
            if re.search(name, promise, re.I)
        }
        if len(months) == 1 and (_AGAIN.search(text) or re.search(r"(?i)\bunless\b", text)):
            yield statement.found(
                Stated[int](value=months.pop(), **cite(statement.passage)),
                *(each for each in statement.figures if each.time),
            )


def read_uplifts(said: list[Statement], *, renews_yearly: bool) -> Iterator[Found[Stated[Decimal]]]:
    """Where every anniversary is a renewal, a yearly rise is the uplift."""
    for statement in said:
        text, shares = statement.passage.text, [each for each in statement.figures if not each.time]
        is_yearly = renews_yearly and re.search(rf"(?i){FEE}.*(?:each|every) (?:anniversary|year)", text)
        rise = RISES.search(text) if is_yearly or RENEWS.search(text) else None
        if rise and [each.kind for each in shares] == ["percent"]:
            start = max(0, min(rise.start(), shares[0].start) - 50)
            if not _UNSURE.search(text[start:].partition("unless")[0]):
                yield statement.found(
                    Stated[Decimal](value=shares[0].number, **cite(statement.passage)), *shares
                )
