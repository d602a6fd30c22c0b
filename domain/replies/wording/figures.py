"""Which numbers of a draft are figures: all of them, but for those shown to be something else.

A number with a unit of money or points beside it is always a figure. A bare one is a figure unless it is a
date, a time, a reference, or a count of something that is known not to be money.
"""

import re
from collections.abc import Iterator

from domain.amounts.prose import Amount, find_amounts
from domain.amounts.words import CHARACTER_SCALES
from domain.replies.wording.not_money import counts_things, explained_places
from domain.text import Folded, Phrase

_FEW = 12

_TOWARDS = Phrase(r" ?(?:[-–~至到]|to|or|and|in|bis|a|of(?: the| your)?|out of|x|×) ?\Z")
_INSTEAD = Phrase(r"[ -](?:[a-z]{1,12},? ){1,3}(?:instead of|rather than|not|against) \Z")
_PLURAL = Phrase(
    r"[ -](?:(?!as |is |was |to |for |on |in )[a-z]{2,20} )?(?!this|plus|thanks)[a-z]{2,20}[^\Wsu]s\b"
)
_OF_THEM = Phrase(r" (?:of (?:the|your|our|them|these|those)|were|are|have)\b|-[a-z]{3}|[个张种]")
_PAYING = Phrase(r"""
    (?:\b(?:refund|credit|pay|reimburse|compensate|owe)(?:ed)?(?: you| your \w{1,12}(?: with)?)?
    |\b(?:refund|credit|compensation|payment|voucher) of|\bthe (?:full|whole|entire) )[ ]?\Z""")
_MONEY_WORDS = Phrase(r"""
    refund|credit|\bpa(?:y|id)|reimburs|compensat|goodwill|voucher|balance|bonus|account|\badd|receive|\bget\b
    |\bgiv|offer|award""")
_HANDED_OVER = Phrase(r"""
    \b(?:giv(?:e|en|ing)|gave|add(?:ed|ing)?|(?:award|grant|gift|earn|load|deposit|offer)(?:ed|ing)?|enjoy|accept
    |issu(?:e|ed|ing)|transfer(?:red)?|topp?(?:ed)? up|sen[dt] you
    |you(?: will| can)?(?: \w{2,12}ly| also)? (?:get|receive))
    (?: you| (?:your \w{1,12} )?with| by)?(?: another| an extra| an additional| a further)?[ ]\Z""")
_FOR_THEM = Phrase(r"""
    (?:[ -]\w{2,20}){0,5}?[ ](?:(?:to|on|in|into|onto) your (?:\w{1,12} )?(?:card|wallet|balance)
    |(?:to|into) your account|to (?:spend|redeem)|(?:is|are) waiting (?:for you|in)
    |(?:are|is) yours|for (?:your|the) (?:trouble|inconvenience)
    |with our compliments|as (?:an apology|a thank))""")
_OF_A_SCHEME = Phrase(r"""
    [ -](?:\w{2,20} )?(?:(?:\w{0,12}coin|token|star|mile|gem|stamp|reward|voucher|coupon)s
    |estrellas|millas|etoiles)\b|[个枚张]?(?:[^\s,。\d]{0,2}[币豆券])""")
_A_NAME = re.compile(r" (?![A-Z][a-z]{2,5}days)[A-Z][A-Za-z]{0,20}[a-z]s\b")
_PERCENT = Phrase(r" ?(?:%|per ?cent\b|prozent|pour cent|por ?ci?ento)")
_A_MEASURE = Phrase(r"""
    uptime|availab|\b(?:sure|right|certain|confident|understand|committed|complete|done|safe|secure|faster
    |slower|battery|humidity|cpu|memory|disk|capacity|packet|traffic|brightness|volume)\b
    |% of (?:\w{1,12} )?(?:users|customers|requests|units|devices|tickets|orders|calls|logins|the time)
    |可用|在线|电量|湿度|进度|完成|成功率|用户""")
_OF_MONEY = Phrase(
    r"\b(?:off|back|discount|refund\w*|credit\w*|fees?|price|invoice|bill)\b|[退赔补费价]|优惠"
)
_NAMED_THING = Phrase(r"\b(?:your|the|an?|this|our|my|each|new) (?:[a-z]{2,20} ){0,2}\Z|(?:的|型号)\Z")
_GLUED_PREFIX = Phrase(r"[a-z]{1,12}\Z")
_PRODUCT_NAME = re.compile(
    r"(?:\b(?:[Yy]our|[Tt]he|[Oo]ur) [A-Z][a-z]{2,20}|\b[A-Za-z][a-z]{0,20}[A-Z][a-z]{2,20}) \Z"
)
_ARGUED = Phrase(r"\b(?:rais\w+|ma[dk]e|list\w*|mention\w*|answer\w*|address\w*|following|clarify)\b")

_LEFT_UNDERSTOOD = Phrase(r"""
    (?:\b(?:the (?:full|whole|entire|remaining|other)|(?:get|receive|add|added) (?:all|the|your)
    |(?:refund|credit|pay|reimburse)(?:ed)? you|(?:refund|credit|compensation) of)[ ]
    |补偿您?|赔偿您?|退还您?)\Z""")
_NOTHING_COUNTED = Phrase(r"""
    [ ]?(?:$|[.,!?;:)。](?!\d)
    |(?:to|by|on|in|into|as|today|tomorrow|back|you|we|will|is|are|has|was|for|and)\b)""")


def find_figures(draft: Folded) -> Iterator[Amount]:
    text, numbers = draft.text, find_amounts(draft)
    is_explained = explained_places(text)
    for index, number in enumerate(numbers):
        if number.name:
            is_figure = not _is_a_way_of_speaking(text, number)
        else:
            beside = numbers[max(0, index - 1) : index + 2]
            is_figure = not (
                all(is_explained[number.start : number.end])
                or _is_no_money(draft, number)
                or any(_shares_a_noun(text, number, other) for other in beside if other is not number)
            )
        if is_figure:
            yield number


def is_surely_money(text: str, figure: Amount) -> bool:
    """It has a unit, or leaves one to be understood: "you will get the full 5,000"."""
    if figure.name:
        # R500 is as likely a product as 500 rand.
        return figure.value is not None and bool(figure.units) and figure.name != "r"
    return bool(_LEFT_UNDERSTOOD.search(_lead(text, figure)) and stands_alone(text, figure))


def stands_alone(text: str, figure: Amount) -> bool:
    """No word beside a bare number could be a unit that is not known here."""
    return bool(_NOTHING_COUNTED.match(text, figure.end)) and not _GLUED_PREFIX.search(_lead(text, figure))


def is_percentage(text: str, figure: Amount) -> bool:
    return bool(_PERCENT.match(text, figure.end)) or text.endswith("百分之", 0, figure.start)


def _is_a_way_of_speaking(text: str, number: Amount) -> bool:
    """As in "you raise two points", or 一块电池."""
    if number.value is None or number.value > 5:
        return False
    if number.name in ("point", "points"):
        around, ends_sentence = _around(text, number), text.startswith((".", "!"), number.end)
        is_argued = _ARGUED.search(around) or not (number.spelling == "digits" or ends_sentence)
        return bool(is_argued) and not _MONEY_WORDS.search(around)
    return number.name in ("块", "刀") and number.value <= 2 and text[number.end : number.end + 1].isalpha()


def _is_no_money(draft: Folded, number: Amount) -> bool:
    text = draft.text
    if number.value == 0 or counts_things(text, number.end):
        return True
    if is_percentage(text, number):
        around = _around(text, number)
        return bool(_A_MEASURE.search(around)) and not _OF_MONEY.search(around)
    if number.value is None:
        return False
    if number.spelling == "characters":
        # Without a multiplier these are words: 一起, 周五一定. So are 万一 and 千万.
        spelled = text[number.start : number.end]
        is_word = (
            len(spelled) == 1
            or spelled in ("万一", "千万", "万万")
            or set(spelled).isdisjoint(CHARACTER_SCALES)
        )
        return is_word or number.value <= _FEW
    if number.value <= _FEW and number.value % 1 == 0 and not _PAYING.search(_lead(text, number)):
        is_count = _PLURAL.match(text, number.end) or _OF_THEM.match(text, number.end)
        if number.spelling != "digits" or is_count:
            return not _may_count_a_reward(draft, number)
    return _is_in_a_name(draft, number)


def _may_count_a_reward(draft: Folded, number: Amount) -> bool:
    """No list has every scheme's unit. So a few of an unknown thing count if it has a name, or is given."""
    text = draft.text
    if number.value == 1 and number.spelling != "digits":
        return False
    if _OF_A_SCHEME.match(text, number.end) or _A_NAME.match(
        draft.original, draft.span(number.start, number.end)[1]
    ):
        return True
    return bool(_HANDED_OVER.search(_lead(text, number)) or _FOR_THEM.match(text, number.end))


def _shares_a_noun(text: str, number: Amount, other: Amount) -> bool:
    """As in "5 to 7 days", and "9 hours instead of 4"."""
    if other.name or not (number.value and other.value and counts_things(text, other.end)):
        return False
    if other.start < number.start:
        return bool(_INSTEAD.match(text[other.end : number.start])) and stands_alone(text, number)
    return number.value < other.value and bool(_TOWARDS.match(text[number.end : other.start]))


def _is_in_a_name(draft: Folded, number: Amount) -> bool:
    """As in "your KM400", "F12" or "SteamLine 300". But N5000 may well be naira."""
    lead = _lead(draft.text, number)
    if number.value is None or not draft.text[number.start : number.end].isdecimal():
        return False
    if prefix := _GLUED_PREFIX.search(lead):
        if len(prefix[0]) > 3 or number.value < 20 or _NAMED_THING.search(lead[: prefix.start()]):
            return not _MONEY_WORDS.match(prefix[0])
        return number.value % 50 != 0 and not _MONEY_WORDS.search(_around(draft.text, number))
    start = draft.span(number.start, number.end)[0]
    name = _PRODUCT_NAME.search(draft.original, max(0, start - 48), start)
    return name is not None and not _MONEY_WORDS.search(lead[-len(name[0]) :])


def _lead(text: str, number: Amount) -> str:
    return text[max(0, number.start - 40) : number.start]


def _around(text: str, number: Amount) -> str:
    """Its sentence, as far as 60 characters either way."""
    before = re.split(r"[.!?] |[。\n]", text[max(0, number.start - 60) : number.start])[-1]
    return before + re.split(r"[.!?] |[。\n]", text[number.start : number.end + 60])[0]
