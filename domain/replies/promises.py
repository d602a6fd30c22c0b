"""Reads the money or points that a draft promises, or says were paid.

A figure counts as a promise unless its words show it to be something else, such as a price or a request.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from domain.replies.amounts import Amount
from domain.replies.clauses import Clause, Draft
from domain.replies.giving import GIVING, GIVING_IT
from domain.replies.text import Phrase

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
_NAMED_AS_GRANT = Phrase(r"""
    ¤ (?:\w{1,12} ){0,2}(?:refund|credit|voucher|gift card|compensation|goodwill|rebate|bonus|back|off)\b
    |\b(?:refund|credit|compensation|voucher|goodwill|reimbursement)(?: \w{1,10}){0,3}:? ¤
    |¤的?(?:退款|补偿|赔偿|代金券|优惠券|红包)|(?:退款|补偿|赔偿)(?:金额)?[为是:]?¤""")
_AS_AMENDS = Phrase(r"""
    \b(?:goodwill|gesture|as an apology|to (?:say sorry|make (?:it )?up|make amends|apologi[sz]e)
    |for (?:the|your) (?:trouble|inconvenience)|on us|for next time|your way|is yours|are yours)\b|歉意|心意
    |作为补偿""")
_UNDECIDED = Phrase(r"""
    \b(?:request\w*|ask\w*|claim\w*|escalat\w+|review\w*|await\w*|pending|needs?|requires?|passed|refer\w*
    |demand\w*
    |forward\w*|decid\w+|decision|limit|authority|about|regarding|declined?|turned down|rejected|refused
    |withdrawn
    |not(?! need| worry)|want\w*|expired?|manager|supervisor|approval|offered|mention\w*|quot\w+|hop\w+ for
    |seek\w*
    |more than|most|maximum|up to(?! you)|understand|reali[sz]e|appreciate|question|look\w*|consider\w*)\b
    |申请|请求|要求|诉求|审批|审核|上报|转交|权限|关于|拒绝|无法|不能|未|经理|主管|提到|希望|提出""")
_COMMERCE = Phrase(r"""
    \b(?:pric\w+|costs?|costing|(?:over|sur)?charg\w+|bill\w*|invoic\w+|fees?|pay|pays|paying|paid|payments?
    |rates?
    |plans?|tier|subscri\w+|orders?|purchas\w+|bought|spen[dt]|total\w*|balance|worth|valued?|contract|budget
    |los[est]\w*|ris(?:e|es|ing)|increas\w+|tax|vat|shipping|postage|deposit|hold|dispute\w*|transaction
    |debit\w*
    |took|taken|owing|owe|due|outstanding|earn\w*|redeem\w*|used?|sells?|sale|receipt|statement|upgrade
    |renew\w*
    |(?:a|per|each|every) (?:month|year|week|day|user|seat)|monthly|annual\w*|yearly|weigh\w*|currently|stays?
    |remains?|you (?:\w+ )?(?:have|had)|missing|sorry (?:about|that|for) (?:the|your) ¤)\b|¤/|\w: ¤|¤ is\b
    |from ¤ to|\b(?:is|was) ¤
    |价|费|账单|发票|订单|合同|余额|损失|扣|付|消费|每[月年]|金额|预算|购|涨|调整|售|收取|兑换|共有|现有
    |目前有|还有|剩|过期|套餐""")
_CAPPED = Phrase(
    r"\b(?:up to(?! you)|at most|only|most|no more than|on my own|myself|alone)\b|最多|最高|只能|以内"
)
_FURTHER = Phrase(
    r"(?:\b(?:another|a further|an additional|an extra|a second) |(?:再|另外?|额外)[^,¤]{0,6})\Z"
)
_POINTS = Phrase("points|积分")
_CASH = Phrase("refund|money|reimburs|cash|退款|现金")


@dataclass(frozen=True)
class Promise:
    quote: str
    amount: Amount | None = None
    """None where no figure is given, as in "a full refund"."""
    done: bool = False
    """Said to have been paid already."""
    capped: bool = False
    """Worded as the most that the writer can give."""
    further: bool = False
    """Worded as coming on top of another amount."""
    points: bool | None = None
    """For a promise with no figure: whether it names points, money or (None) neither."""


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
    acts = [found for phrase in GIVING for found in phrase.finditer(clause.text)]
    meant = [found for found in acts if _is_meant(clause, found)]
    if not meant and (acts or not figures or not _gives_without_a_verb(clause)):
        return
    done = any(_is_done(clause, found) for found in meant)
    capped = bool(_CAPPED.search(clause.text))
    given = {at: amount for at, amount in figures.items() if clause.asserts(at + 1)}
    for at, amount in given.items():
        yield Promise(clause.quote, amount, done, capped, bool(_FURTHER.search(clause.lead(at, 50))))
    if meant and not given:
        points = True if _POINTS.search(clause.text) else False if _CASH.search(clause.text) else None
        yield Promise(clause.quote, done=done, points=points)


def _is_mentioned(clause: Clause, at: int) -> bool:
    return bool(
        _MENTIONED_BY_LEAD.search(clause.lead(at, 50)) or _MENTIONED_BY_TAIL.match(clause.text, at + 1)
    )


def _is_meant(clause: Clause, act: re.Match[str]) -> bool:
    lead = clause.lead(act.start(), 50)
    if not clause.asserts(act.end()) or _IN_GENERAL.search(lead + act[0]):
        return False
    if _PASSED_ON.match(clause.text, act.end()) or _BY_SOMEONE_ELSE.search(lead + act[0]):
        return False
    if _ASKED_FOR.search(clause.lead(act.end())) and not _DECIDING.match(act[0]):
        return False
    if act.lastgroup and act.start(act.lastgroup) == act.start() and _BY_CUSTOMER.search(lead):
        return False
    return not _THEIR_PAYMENT.search(lead) or bool(_GIVEN_BACK.search(act[0]))


def _is_done(clause: Clause, act: re.Match[str]) -> bool:
    if act.lastgroup is None or _ONLY_DECIDED.search(act[0]):
        return False
    return not _STILL_TO_COME.search(clause.lead(act.start(act.lastgroup), 60))


def _gives_without_a_verb(clause: Clause) -> bool:
    """As in "Goodwill credit: 200 USD", or with a verb that `GIVING` does not know."""
    context = clause.before + clause.text[:1000] + clause.after
    if _UNDECIDED.search(context):
        return False
    return bool(
        _NAMED_AS_GRANT.search(clause.text) or _AS_AMENDS.search(context) or not _COMMERCE.search(context)
    )
