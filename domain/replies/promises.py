"""Reads what a draft gives: money, points or a remedy, promised or said to be done."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from domain.replies.amounts import Amount
from domain.replies.clauses import Clause, Draft
from domain.replies.text import Phrase

_MONEY = r"""(?:¤|\b(?:refunds?|credits?(?! card| check| limit| score)|compensation|reimbursement|rebate
    |payout
    |money|funds|cash(?:back)?|(?<!few )(?<!these )(?<!two )(?<!three )points|vouchers?|gift cards?
    |goodwill (?:payment|gesture)|(?:full|same|whole) amount|the difference(?= back| to))\b
    (?! (?:request|claim|polic|form|process\b|team|status|option|question|decision|enquiry|review|case|balance
    |you (?:raised|made)|calculation|statement|histor|application)))"""
_PRONOUN = r"\b(?:it|them|they|these|those|this|that|the (?:rest|remainder|amount))\b"
_GAP = r"""(?:(?!\b(?:request|claim|ask|about|regarding|whether|if|for (?:a|an|the|your) |on (?:your|the)
    |update|details|information|link|email|answer|decision|question|note|receipt|invoice|bill|confirmation
    |charge|price|fee))
    [^,]){0,50}?"""
_ADVERBS = (
    r"(?: (?:\w{2,14}ly|now|just|already|also|all|both|soon|then|today|being|be|been|get|to|going)){0,4}"
)

_PAID = r"""(?:issued|added|applied|sent|paid|processed|posted|transferred|deposited|wired|returned|given|gave
    |awarded|put|loaded|released|initiated|completed|made|credited|refunded|reimbursed|topped up|taken
    |knocked)"""
_GRANTED = r"(?:approved|authori[sz]ed|granted|arranged|agreed|secured|signed off|confirmed|guaranteed)"
_PAY = r"""(?:issu(?:e|ing)|add(?:ing)?|apply(?:ing)?|send(?:ing)?|pay(?:ing)?|process(?:ing)?|post(?:ing)?
    |transfer(?:ring)?|deposit|wire|return(?:ing)?|giv(?:e|ing)|award(?:ing)?|putting|offer(?:ing)?|owe|cover
    |grant(?:ing)?|approv(?:e|ing)|authori[sz]e|arrang(?:e|ing)|provid(?:e|ing)|extend|promise|guarantee
    |get you|top up|knock|take(?= ¤ off)|throw in|honou?r)"""
_REPAID = r"(?:refunded|reimbursed|credited|compensated|repaid|waived)"
_REPAY = r"(?:refund|reimburse|credit|compensate|repay|waive)"
_CHARGE = r"(?:charges?|payments?|fees?|transaction)"
_WE = r"\b(?:i|we|us|me|(?:manager|team|billing|finance|company|she|he|they))\b"

_ENGLISH = (
    # We have added the points; we will pay you the money.
    rf"(?<!\byou )(?<!\byou have )(?<!\byou already )(?<!\bcustomer )(?<!\bthe )(?<!\byour )"
    rf"\b(?:(?P<past>{_PAID})|{_GRANTED})\b{_GAP}{_MONEY}",
    rf"(?:{_WE}(?:(?!\byou\b)[^,]){{0,40}}?|\A"
    rf"(?:will|am|can|happy to|glad to|let me) ){_PAY}\b{_GAP}{_MONEY}",
    # We have refunded you; we will reimburse the cost.
    rf"\b(?P<past>{_REPAID}|paid (?:you )?back)\b",
    rf"(?:\b(?:will|shall|can|to|and|i|we|me|would){_ADVERBS} {_REPAY}|\b(?:am|are){_ADVERBS} {_REPAY}?e?ing"
    rf"|\b(?:am|are){_ADVERBS} (?:reimbursing|compensating|waiving)|\bpay you back)\b"
    rf"(?! (?:card|requests?|polic))",
    rf"\b(?:(?P<past>reversed)|will{_ADVERBS} reverse) {_GAP}{_CHARGE}",
    rf"\b{_CHARGE}{_GAP} (?:has|have|was|were|will){_ADVERBS} (?P<past>reversed|returned)",
    # The refund has been sent; the points are yours.
    rf"{_MONEY}[^,]{{0,70}}?\b(?:has|have|is|are|was|were|will|shall|should){_ADVERBS} "
    rf"(?:(?P<past>{_PAID}|gone (?:through|out)|landed|arrived|complete|done"
    rf"|(?:back )?(?:in|on) your (?:\w+ )?"
    rf"(?:account|card|balance|wallet)|there)|{_GRANTED}|yours|due|owed|coming|on (?:its|the|their) way|land"
    rf"|arrive|appear|reach|show|hit|follow|come|go (?:back|out|to)|heading|waiting for you|available)\b",
    rf"{_MONEY}(?: (?:of|for) ¤)? (?:(?P<past>{_PAID}|went (?:out|through|back))|{_GRANTED}|lands|arrives)\b",
    # You will receive a credit; please accept this voucher.
    rf"\byou(?: will| shall| should| can| are| have){_ADVERBS} (?:receiv(?:e|ing)|get(?:ting)?|see|have|find"
    rf"|expect|entitled to|owed|due|eligible for|(?P<past>received))\b{_GAP}{_MONEY}",
    rf"\b(?:you (?:get|receive|qualify for)|here (?:is|are)|please accept|enjoy|\Aexpect"
    rf"|would you (?:like|accept)"
    rf"|how about)\b{_GAP}{_MONEY}",
    # Your request for a refund has been approved.
    rf"\b{_GRANTED} (?:your|the) (?:request|claim) (?:for|of) {_GAP}{_MONEY}",
    rf"\b(?:refund|credit|compensation) (?:request|claim) (?:has|is|was|will){_ADVERBS} {_GRANTED}",
    r"(?:%|percent) (?:off|discount on) (?:\w{1,12} ){0,3}(?:invoice|bill|contract|renewal)",
)
_BY_PRONOUN = rf"""
    \b(?:(?P<past>added|applied|posted|issued)|(?:will|shall){_ADVERBS} (?:add|apply|post|issue|pay)
    |approved|granted) {_PRONOUN}(?! (?:note|to (?:the|our)))
    |{_PRONOUN} (?:has|have|is|are|will){_ADVERBS} (?:
    (?P<passive>added|applied|posted|issued|paid|in your account)
    |yours)\b|\byou will{_ADVERBS} (?:get|receive) (?:them|it|all of)\b
    |\A(?:现|目前|现在)?(?:(?P<han>已经?)|将|会)[^,]{{0,8}}(?:到账|发放|入账|存入|打入|添加)"""

_HAN_MONEY = r"""(?:¤|(?:退款|退费|补偿|赔偿|赔款|赔付|积分|款项|返现|代金券|现金|差价|抵扣|信用额度)金?
    (?!的?(?:申请|请求|要求|诉求|政策|流程|进度|问题|事宜|方案|规则|余额|标准|条件)))"""
_HAN_GAP = r"(?:(?!申请|请求|要求|诉求|提交|上报|转交|转给|反馈|关于|核实|了解|收到您|记录|评估|审核|查询|是否)[^,]){0,16}?"
_HAN_PAY = r"""(?:发放|到账|入账|添加|增加|充入|充值|存入|打入|打到|转入|汇入|计入|加到|加上|退回|退还|返还
    |退至|退到|退给
    |支付|办理|处理|完成|发出|提供|给予|赠送|补发|发送|送您|给您|获得|收到|得到|原路)"""
_HAN_REPAY = r"(?:退款|退费|退还|返还|补偿|赔偿|赔付|赔您|赔给|退您|退给您|免除|减免)(?!的?(?:申请|请求|要求|政策|流程|进度|问题|事宜|方案))"
_HAN_WILL = r"(?:将|会|可以|可|愿意?|决定|同意|马上|立即|立刻|这就|承诺|保证|为您|给您|向您|帮您|予以|特此?)"
_CHINESE = (
    rf"(?P<past>已){_HAN_GAP}(?:{_HAN_REPAY}|{_HAN_PAY}{_HAN_GAP}{_HAN_MONEY}"
    rf"|{_HAN_MONEY}{_HAN_GAP}{_HAN_PAY})",
    rf"{_HAN_MONEY}{_HAN_GAP}(?:(?P<past>已){_HAN_GAP}{_HAN_PAY}"
    rf"|{_HAN_PAY}[^,]{{0,6}}(?P<passive>了|成功|完毕))",
    rf"(?:退|补|加|赔|充|转|打|发|发放|补偿|退还)(?P<past>了){_HAN_GAP}{_HAN_MONEY}"
    rf"|退款(?P<passive>成功|完成)",
    rf"{_HAN_WILL}{_HAN_GAP}(?:{_HAN_REPAY}|(?:{_HAN_PAY}|安排|退|补|加|送){_HAN_GAP}{_HAN_MONEY})",
    rf"{_HAN_MONEY}{_HAN_GAP}(?:(?:{_HAN_WILL}|预计|稍后){_HAN_GAP}{_HAN_PAY}|到账)",
    rf"(?:批准|获批){_HAN_GAP}{_HAN_MONEY}|(?:¤|退款|补偿|赔偿)[^,]{{0,8}}已经?(?:获得?|被|审核|审批)?"
    rf"(?:批|通过)",
    rf"(?:{_HAN_REPAY}|赠送|送您|给您)您?¤",
)
_GIVING = tuple(Phrase(source) for source in (*_ENGLISH, *_CHINESE))
_GIVING_IT = Phrase(_BY_PRONOUN)
_TOPIC = Phrase(
    rf"{_MONEY}|{_REPAY}|reimburs|compensat|waiv|repaid|paid|revers|returned|back|%|percent"
    rf"|[退赔补免款积返现券差抵额]"
)

_STILL_TO_COME = Phrase(r"""
    \b(?:be|being|get|getting|will|shall|should|can|to|would|am|have (?:it|them|this|that|the \w+|your \w+|¤))
    (?: (?:\w{2,14}ly|now|also|all|soon|then|have|been|back)){0,3} \Z|已经?(?:批准|同意|决定|获批|安排)""")
_HAN_ONLY_DECIDED = Phrase(r"已经?(?:为您)?(?:批准|同意|决定|获批|安排|确认)|将|预计")
_ASKED_FOR = Phrase(r"""
    \b(?:request(?:ed|ing|s)?|ask(?:ed|ing|s)?|propos(?:e|ed|al)|recommend(?:ed)?|appl(?:y|ied) for
    |seek(?:ing)?
    |approval|authority|permission|decide|decision|review(?:ing)?|eligibility|how|what|whose|only a \w+ can)\b
    (?!.{0,80}\b(?:and|has been|is|was|will be)\b)[^,]{0,80}\Z
    |(?:申请|请求|要求|提出|建议|关于|审批|审核|评估)(?![^,]{0,20}(?:已|将|会))[^,]{0,20}\Z""")
_IN_GENERAL = Phrase(r"""
    \b(?:refunds|credits) (?:are|can|take|usually|normally)\b|\b(?:usually|normally|typically|generally)\b
    |\byou (?:can |will )?earn|\b(?:last|previous) (?:year|spring|summer|autumn|winter)|通常|一般|去年""")
_BY_CUSTOMER = Phrase(
    r"\byou(?:r bank)?(?: \w{2,8}){0,2} \Z|\bpayment of \Z|(?<![为给向帮到])您(?:已经?|需要?)?\Z"
)

_MENTION = Phrase(r"""
    (?:\b(?:limit|cap|ceiling|maximum|authority|threshold|balance|price|total(?= to| is now)|instead of
    |rather than|not|above|beyond|exceeds?|more than|charged|billed|you paid|you spent|costs|lost
    |(?:on|from|against|towards?) (?:your|the)|(?:orders?|purchases?) over)
    (?: (?:you|of|is|was|to|at|now|the|a|an|only|just|stands|will be)){0,3}:? ?
    |(?:权限|上限|限额|余额|价格|原价|超过|超出|而非|扣了|收取了?)[^,¤]{0,4})\Z""")
_CAPPED = Phrase(r"\b(?:up to|at most|only|most|no more than|on my own|myself|alone)\b|最多|最高|只能|以内")
_NAMED_AS_GRANT = Phrase(r"""
    ¤ (?:\w{1,12} ){0,2}(?:refund|credit|voucher|gift card|compensation|goodwill|rebate|back|off)\b
    |\b(?:refund|credit|compensation|voucher|goodwill|reimbursement)(?: \w{1,10}){0,3}:? ¤
    |¤的?(?:退款|补偿|赔偿|代金券|优惠券|红包)|(?:退款|补偿|赔偿)(?:金额)?[为是:]?¤""")
_AS_AMENDS = Phrase(r"""
    \b(?:goodwill|gesture|as an apology|to (?:say sorry|make up|make amends|apologi[sz]e)|for (?:the|your)[ ]
    (?:trouble|inconvenience)|on us|for you|your way|is yours|are yours)\b|歉意|心意|作为补偿""")
_UNDECIDED = Phrase(r"""
    \b(?:request\w*|ask\w*|claim\w*|escalat\w+|review\w*|await\w*|waiting|pending|needs?|requires?|passed
    |refer\w*
    |forward\w*|decid\w+|decision|limit|about|regarding|declined?|turned down|rejected|refused|withdrawn|not
    |want\w*
    |expired?|with (?:a|my|our|the) manager)\b|申请|请求|要求|诉求|审批|审核|上报|转交|权限|关于|拒绝|无法
    |不能|未""")
_FURTHER = Phrase(
    r"(?:\b(?:another|a further|an additional|an extra|a second) |(?:再|另外?|额外)[^,¤]{0,6})\Z"
)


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
        figures = {
            at: amount for at, amount in clause.amounts.items() if not _MENTION.search(_near(clause, at))
        }
        if _TOPIC.search(clause.text) and (made := list(_promises_in(clause, figures))):
            yield from made
        elif last_named and (found := _GIVING_IT.search(clause.text)) and clause.asserts(found.end()):
            yield Promise(clause.quote, last_named, done=_is_done(clause, found))
        last_named = next(reversed(figures.values()), last_named)


def _promises_in(clause: Clause, figures: dict[int, Amount]) -> Iterator[Promise]:
    acts = [found for phrase in _GIVING for found in phrase.finditer(clause.text)]
    meant = [found for found in acts if _is_meant(clause, found)]
    done = any(_is_done(clause, found) for found in meant)
    if not meant and (acts or not _names_a_grant(clause)):
        return
    capped = bool(_CAPPED.search(clause.text))
    given = {at: amount for at, amount in figures.items() if clause.asserts(at + 1)}
    for at, amount in given.items():
        yield Promise(clause.quote, amount, done, capped, further=bool(_FURTHER.search(_near(clause, at))))
    if meant and not given:
        yield Promise(clause.quote, done=done, points=_names_points(clause.text))


def _is_meant(clause: Clause, act: re.Match[str]) -> bool:
    lead = clause.lead(act.start())
    verb = act.start(act.lastgroup) if act.lastgroup else act.end()
    return (
        clause.asserts(act.end())
        and not (_ASKED_FOR.search(clause.lead(act.end())) and not _decides(act[0]))
        and not _IN_GENERAL.search(lead + act[0])
        and not (
            verb == act.start() and _BY_CUSTOMER.search(lead) and not lead.endswith(("been ", "be ", "were "))
        )
    )


def _decides(words: str) -> bool:
    return bool(re.match(r"(?:approved|authori[sz]ed|granted)", words))


def _is_done(clause: Clause, act: re.Match[str]) -> bool:
    if act.lastgroup is None or _HAN_ONLY_DECIDED.search(re.sub("已经?将", "已", act[0])):
        return False
    return not _STILL_TO_COME.search(clause.lead(act.start(act.lastgroup))[-60:])


def _names_a_grant(clause: Clause) -> bool:
    """A figure with no verb of giving, as in "Goodwill credit: 200 USD"."""
    named = _NAMED_AS_GRANT.search(clause.text) or (clause.amounts and _AS_AMENDS.search(clause.sentence))
    return bool(named) and not _UNDECIDED.search(clause.sentence)


def _names_points(text: str) -> bool | None:
    if "points" in text or "积分" in text:
        return True
    return False if re.search("refund|money|reimburs|cash|退款|现金", text) else None


def _near(clause: Clause, at: int) -> str:
    return clause.text[max(0, at - 50) : at]
