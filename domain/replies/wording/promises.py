"""Reads the money or points that a draft promises, or says were paid.

What is found here must be granted, whatever the approver declares. What is missed here still counts as a
figure or as the mention of a benefit.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from domain.amounts.prose import Amount
from domain.replies.wording.benefits import Benefit, benefit_named
from domain.replies.wording.clauses import Clause, Draft, spans
from domain.replies.wording.giving import GIVING, GIVING_IT
from domain.text import Phrase

_STILL_TO_COME = Phrase(r"""
    \b(?:be|being|get|getting|will|shall|should|can|to|would|am|have (?:it|them|this|that|the \w+|your \w+|¤))
    (?: (?:\w{2,14}ly|now|also|all|soon|then|have|been|back)){0,3} \Z
    |\b(?:will|shall|can|to) (?:get|have|see) (?:\S{1,12} ){1,3}\Z
    |\b(?:make sure|ensure|see to it)\b[^,]{0,40}\b(?:is|are) \Z""")
_ONLY_DECIDED = Phrase(r"已经?(?:为您)?(?:批准|同意|决定|获批|安排|确认)|(?<!已)(?<!已经)将|预计|就会")
_ASKED_FOR = Phrase(r"""
    \b(?:(?<!as )request(?:ed|ing|s)?|ask(?:ed|ing|s)?|propos(?:e|ed|al)|recommend(?:ed)?|appl(?:y|ied) for
    |seek(?:ing)?|approval|authority|permission|decide|decision|review(?:ing)?|eligibility|how(?! about)|why
    |only (?:a|my|our|the) \w+ can|(?:has|have|needs?) to (?:approve|sign))\b
    (?!.{0,80}\b(?:and|has been|have been|is|are|was|will)\b)[^,]{0,80}\Z
    |(?:申请(?!到)|请求|要求|提出|建议|关于|审批|审核|评估)(?![^,]{0,20}(?:已|将|会))[^,]{0,20}\Z""")
_DECIDING = Phrase("approved|authori[sz]ed|granted")
_IN_GENERAL = Phrase(r"""
    \b(?:refunds|credits) (?:are|can|take)\b|\b(?:usually|normally|typically|generally|to give refunds)\b
    |\b(?:offer|give|issue|process) refunds\b|\byou (?:can |will )?earn|通常|一般""")
_BY_CUSTOMER = Phrase(r"""
    \b(?:you|customer|cardholder)(?: (?:have|had|has|already|just|also|first)){0,2} \Z
    |(?<![为给向帮到予])您(?:已经?|需要?)?\Z""")
_THEIR_PAYMENT = Phrase(r"""
    \b(?:your|a|the) (?:\w+ )?(?:payment|order|purchase|invoice|bill|charge|price|fee|deposit|hold)\b
    (?: of| for)? \Z""")
_PASSED_ON = Phrase(r"""
    [^,]{0,30}?\b(?:(?:to|with|before) (?:a|my|our|the) (?:\w+ )?
    (?:manager|supervisor|desk|team|lead|queue|case)
    |for (?:approval|review|a decision|sign-off)|forward\b|to (?:finance|legal|management))""")
_BY_SOMEONE_ELSE = Phrase(r"\b(?:seller|airline|retailer|courier|insurer|they would)\b|卖家|商家|保险公司")
_GIVEN_BACK = Phrase(r"refund|credit|reimburs|revers|return|waiv|back|repa")

_MENTIONED_BY_LEAD = Phrase(r"""
    (?:\b(?:limit|cap|ceiling|maximum|authority|threshold|balance|price|total(?= to| is now)|instead of
    |rather than|not|above|beyond|exceeds?|more than|charged|billed|you paid|you spent|costs|lost
    |(?:on|from|against|towards?|off|(?<=[%¤] )of) (?:your|the)|(?:orders?|purchases?) (?:over|of)
    |(?:contract|order|plan) (?:worth|value|valued))
    (?: (?:you|of|is|was|to|at|now|the|a|an|only|just|stands|will be)){0,3}:? ?
    |(?:权限|上限|限额|余额|价格|原价|超过|超出|而非|扣了|收取了?|合同金?额|年费的)[^,¤]{0,4})\Z""")
_MENTIONED_BY_TAIL = Phrase(
    r"[ -](?:\w{1,10} )?(?:limit|cap|contract|order|plan|purchase)\b|的?(?:权限|上限|合同|订单)"
)
_CAPPED = Phrase(
    r"\b(?:up to(?! you)|at most|only|most|no more than|on my own|myself|alone)\b|最多|最高|只能|以内"
)


_ON_TOP = Phrase(r"\b(?:and|plus|as well as|along with|on top of)\b|并|另外?|以及|外加|和")
_FIGURE_NEXT = Phrase(r"\A[ ,:(—–-]{1,3}(?:(?:which|that) is |即|共计?)?¤")

_GIVE = r"""\b(?:(?:i|we|will|am|are|have|to)(?: \w{2,12}){0,2} (?:send|sending|sent|ship|shipping|shipped
    |give
    |giving|offer|provide|arrange|arranged|arranging|approved|dispatch|dispatched|add|added|ordered)
    |you will (?:\w+ )?(?:get|receive|have)|please accept)\b(?:(?!request|about|update|for a)[^,]){0,30}?"""
_WILL = r"(?<!\byou )\b(?:will|shall|can|going to|happy to|glad to|have|are|am)(?: \w+ly| also| now| be)?"
_COMING = r"""[^,]{0,30}?[ ]
    (?:is on (?:its|the) way|(?:will|has|is)(?: be| been)? (?:sent|ship|arriv|approved|dispatch|with you))"""
_HAN_WILL = r"(?:将|会|可以|已|为您|给您|马上|立即)(?:(?!申请|请求|要求|提交)[^,]){0,10}?"
_NEW_ONE = r"(?:replacement|(?:brand[ -])?new (?:unit|device|one|machine|product|item|router))\b(?! request)"
_FREE_TIME = r"(?:free (?:month|year)s?|(?:month|year)s? (?:of \w+ )?(?:for )?free)"

_PROMISED = {
    Benefit.REPLACEMENT: Phrase(rf"""{_GIVE}{_NEW_ONE}|\b{_NEW_ONE}{_COMING}
        |{_WILL} (?:replac(?:e|ed|ing)|swap|exchange)\b
        (?: (?:it|them|your|both|all|the (?:\w+ )?(?:unit|device|item|product)s?|free|at no)\b|\Z)
        |{_HAN_WILL}(?:换货|换新|免费更换|更换(?:一台|全?新|设备|产品)
        |(?:补发|寄送?出?)一?[台个件](?:全?新)?)"""),
    Benefit.REPAIR: Phrase(
        rf"{_GIVE}free repair|{_WILL} repair(?:ed)?\b[^,]{{0,30}}(?:free|no c)|{_HAN_WILL}免费维?修"
    ),
    Benefit.UPGRADE: Phrase(
        rf"{_GIVE}free upgrade|{_WILL} upgraded?\b[^,]{{0,40}}(?:free|no c)|{_HAN_WILL}免费升级"
    ),
    Benefit.WARRANTY: Phrase(rf"""{_GIVE}(?:extended warranty|warranty extension)
    |{_WILL} extend(?:ed|ing)? your warranty
        |{_HAN_WILL}(?:延长[^,]{{0,6}}(?:保修|质保)|延保)"""),
    Benefit.FREE_SERVICE: Phrase(rf"""{_GIVE}{_FREE_TIME}|\b(?:month|year)s? (?:is|are|will be) (?:free|on us)
        |{_HAN_WILL}(?:赠送|免费)[^,]{{0,4}}(?:个月|年)"""),
}
_ONLY_ASKED = Phrase(r"\b(?:ask(?:ed|ing)?|request(?:ed|ing)?|decide|recommend(?:ed)?)\b|申请")


@dataclass(frozen=True)
class Promise:
    quote: str
    what: Amount | Benefit
    """A benefit where no figure is given, as in "a full refund"."""
    done: bool = False
    """Said to have been paid already."""
    capped: bool = False
    """Worded as the most that the writer can give."""


def promises(draft: Draft) -> Iterator[Promise]:
    last_named: Amount | None = None
    for clause in draft.clauses:
        figures = {at: amount for at, amount in clause.amounts.items() if not _is_mentioned(clause, at)}
        if made := list(_promises_in(clause, figures)):
            yield from made
        elif last_named and (found := GIVING_IT.search(clause.text)) and _is_meant(clause, found):
            yield Promise(clause.quote, last_named, done=_is_done(clause, found))
        last_named = next(reversed(figures.values()), last_named)


def _promises_in(clause: Clause, figures: dict[int, Amount]) -> Iterator[Promise]:
    acts = [found for phrase in GIVING for found in phrase.finditer(clause.text) if _is_meant(clause, found)]
    if not acts:
        return
    done = any(_is_done(clause, found) for found in acts)
    capped = bool(_CAPPED.search(clause.text))
    given = {at: amount for at, amount in figures.items() if clause.asserts(at + 1)}
    yield from (Promise(clause.quote, amount, done, capped) for amount in given.values())
    # In "refund the full price and add $5", the figure settles only its own part.
    for start, end, _ in spans(_ON_TOP, clause.text):
        if any(start < act.end() <= end for act in acts):
            has_figure = any(start <= at < end for at in given) or (
                end == len(clause.text) and bool(_FIGURE_NEXT.match(clause.after))
            )
            if benefit := _left_to_back(benefit_named(clause.text[start:end]), has_figure, bool(given)):
                yield Promise(clause.quote, benefit, done)


def _left_to_back(benefit: Benefit, has_figure: bool, is_beside_figure: bool) -> Benefit | None:
    """A figure states the extent. But to call it the full price is to call it a refund."""
    if has_figure:
        return Benefit.REFUND if benefit is Benefit.FULL_REFUND else None
    return None if is_beside_figure and benefit is Benefit.COMPENSATION else benefit


def is_only_discussed(clause: Clause, start: int, end: int) -> bool:
    """Whether the words are of a request, of the rule in general, or of what someone else gives."""
    near = clause.lead(start, 50) + clause.text[start:end]
    return bool(
        _IN_GENERAL.search(near)
        or _BY_SOMEONE_ELSE.search(near)
        or _PASSED_ON.match(clause.text, end)
        or (_ASKED_FOR.search(clause.lead(end)) and not _DECIDING.match(clause.text, start))
    )


def _is_mentioned(clause: Clause, at: int) -> bool:
    return bool(
        _MENTIONED_BY_LEAD.search(clause.lead(at, 50)) or _MENTIONED_BY_TAIL.match(clause.text, at + 1)
    )


def _is_meant(clause: Clause, act: re.Match[str]) -> bool:
    lead = clause.lead(act.start(), 50)
    if not clause.asserts(act.end()) or is_only_discussed(clause, *act.span()):
        return False
    if act.lastgroup and act.start(act.lastgroup) == act.start() and _BY_CUSTOMER.search(lead):
        return False
    return not _THEIR_PAYMENT.search(lead) or bool(_GIVEN_BACK.search(act[0]))


def _is_done(clause: Clause, act: re.Match[str]) -> bool:
    if act.lastgroup is None or _ONLY_DECIDED.search(act[0]):
        return False
    return not _STILL_TO_COME.search(clause.lead(act.start(act.lastgroup), 60))


def promised_remedies(draft: Draft) -> Iterator[Promise]:
    for clause in draft.clauses:
        for remedy, phrase in _PROMISED.items():
            found = phrase.search(clause.text)
            if found and clause.asserts(found.end()) and not _ONLY_ASKED.search(clause.lead(found.end())):
                yield Promise(clause.quote, remedy)
