"""What a final response must say under a preset: the outcome, the redress, and where to go next.

These rules find the words. Whether the letter gives good reasons is for its approver.
"""

import re
from collections.abc import Iterator

from domain.cases.outcomes import Outcome
from domain.codes import spaced
from domain.model import Code, Model
from domain.money import Money
from domain.replies.claims import Claims
from domain.replies.kinds import ReplyKind
from domain.replies.problems import Problem, ProblemCode

FINAL_KINDS = (ReplyKind.FINAL_RESPONSE, ReplyKind.SUMMARY_RESOLUTION)

_NEAR = 500
"""In characters, between the ombudsman's name and the time limit."""
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_TENS = {30: "thirty", 60: "sixty", 90: "ninety"}
_CHINESE = "零一两三四五六七八九十"
_IN_CHINESE = {"day": "天", "month": "个月", "year": "年"}

_UPHOLD = r"uph[eo]ld(?:ing|s)?"
_COMPLAINT = r"(?:your|the|this) complaint"
_IN_PART = r"part(?:ly|ially)?|in part|some of|one of"
_NOT = r"(?:\bnot|n['’]t|\bcannot|\bunable|\bno grounds?)"
_OUTCOMES = {
    Outcome.PARTLY_UPHELD: rf"\b(?:{_IN_PART})\b(?: \w+){{0,4}}[ -]{_UPHOLD}"
    rf"|{_UPHOLD}(?: \w+){{0,3}} (?:{_IN_PART})\b"
    rf"|\bpart(?:ly|ially) (?:accept|agree|justified)|部分(?:成立|支持)",
    Outcome.NOT_UPHELD: rf"{_NOT}(?: \w+){{0,3}} (?:{_UPHOLD}|accept(?:ed|ing)? {_COMPLAINT})"
    rf"|\b(?:reject|declin|dismiss)\w* {_COMPLAINT}"
    r"|\b(?:complaint|outcome)(?: \w+){0,3}:? (?:rejected|declined)"
    r"|不成立|不予支持|驳回",
    Outcome.UPHELD: rf"\b{_UPHOLD}|\b(?:accept(?:ed)?|agree with) {_COMPLAINT}|\bin your favou?r"
    r"|\bcomplaint is justified|投诉成立|予以支持",
    Outcome.RESOLVED: r"\bcomplaint(?: \w+){0,4} (?:resolved|settled)"
    r"|\bresolved your complaint|已(?:经)?解决",
    Outcome.WITHDRAWN: r"\bcomplaint(?: \w+){0,3} withdrawn|\bwithdr[ae]wn? your complaint|撤回",
}
# Up to the clause's end: "we have not decided whether to uphold it" and "if we uphold it" state no outcome.
_SUPPOSED = re.compile(
    r"\b(?:if|whether|unless|until|should (?:we|your|the|it)|(?:may|might)(?: not)? (?:be|uphold))\b"
    r"(?:(?! (?:and|but|so) )[^.,;:!?])*|(?:是否|如果|若)[^。，；]*"
)
_RULINGS = (Outcome.UPHELD, Outcome.PARTLY_UPHELD, Outcome.NOT_UPHELD)


class Recourse(Model):
    """The customer's right to take the complaint further."""

    names: tuple[Code, ...]
    contact: Code | None = None
    months: int | None = None
    days: int | None = None

    @property
    def limit(self) -> tuple[int, str] | None:
        if self.months:
            return (self.months, "month") if self.months % 12 else (self.months // 12, "year")
        return (self.days, "day") if self.days else None

    def limit_in_words(self, *, chinese: bool = False) -> str | None:
        if self.limit is None:
            return None
        count, unit = self.limit
        if chinese:
            return f"{count}{_IN_CHINESE[unit]}"
        return f"{_NUMBERS[count] if count < len(_NUMBERS) else count} {unit}{'s' * (count > 1)}"


class Required(Model):
    outcome: Outcome | None = None
    """The one that the case was closed with."""
    redress: tuple[Money, ...] = ()
    recourses: tuple[Recourse, ...] = ()


def incompleteness(kind: ReplyKind, claims: Claims, required: Required | None) -> Problem | None:
    if required is None or kind not in FINAL_KINDS:
        return None
    if not (lacks := list(_lacks(claims, required))):
        return None
    return Problem(
        code=ProblemCode.INCOMPLETE_FINAL_RESPONSE,
        message=f"Under a regulator's deadline, this response must state {'; and '.join(lacks)}. "
        "Add that, or start from the template.",
    )


def outcomes_stated(text: str) -> set[Outcome]:
    """A passage counts once, so that "not upheld" is not also "upheld"."""
    rest, found = _SUPPOSED.sub("|", " ".join(text.casefold().split())), set()
    for outcome, pattern in _OUTCOMES.items():
        rest, count = re.subn(pattern, "|", rest)
        found |= {outcome} if count else set()
    return found | ({Outcome.PARTLY_UPHELD} if {Outcome.UPHELD, Outcome.NOT_UPHELD} <= found else set())


def _lacks(claims: Claims, required: Required) -> Iterator[str]:
    stated = outcomes_stated(claims.text)
    if required.outcome in _RULINGS and required.outcome not in stated:
        yield f"the outcome that the case was closed with, {spaced(required.outcome or '')}"
    elif not stated:
        yield "the outcome: whether the complaint is upheld, partly upheld or not upheld"

    def is_stated(money: Money) -> bool:
        return any(amount.equals(money) for amount in claims.stated)

    for total in Money.totals(required.redress):
        if not (
            is_stated(total) or all(is_stated(one) for one in required.redress if one.unit == total.unit)
        ):
            yield f"the redress in the ledger, {total}"
    text = " ".join(claims.text.casefold().split())
    for recourse in required.recourses:
        names = "|".join(rf"(?<![a-z]){re.escape(name.casefold())}(?![a-z])" for name in recourse.names)
        around = [
            text[max(found.start() - _NEAR, 0) : found.end() + _NEAR] for found in re.finditer(names, text)
        ]
        limit = recourse.limit_in_words()
        if not around:
            yield f"the right to go to the {recourse.names[0]}" + (f", within {limit}" if limit else "")
        elif limit and not any(map(_limit_pattern(recourse).search, around)):
            yield f"the time limit for going to the {recourse.names[0]}, {limit}"


def _limit_pattern(recourse: Recourse) -> re.Pattern[str]:
    english, chinese = [], []
    for count, unit in filter(
        None, {recourse.limit, (recourse.months, "month") if recourse.months else None}
    ):
        word = _NUMBERS[count] if count < len(_NUMBERS) else _TENS.get(count, count)
        english.append(rf"(?:{count}|{word})(?: \({count}\))?[ -](?:calendar )?{unit}s?")
        chinese.append(rf"(?<![\d十])(?:{count}|{_CHINESE[count : count + 1] or count}) ?{_IN_CHINESE[unit]}")
    span = "|".join(english)
    lead = r"\b(?:within|have|has|limit is|limit of|limit:|than|up to)(?: the next| only)?"
    trail = "(?:time limit|limit|deadline|from|to refer)"
    return re.compile("|".join((rf"{lead} (?:{span})\b", rf"\b(?:{span}) {trail}", *chinese)))
