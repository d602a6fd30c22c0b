"""Finds where a draft names a benefit with no figure, however its sentence is built.

"Our decision is a full refund" has no verb of giving. So the word is enough, unless its clause shows that
nothing is given. In other languages nothing can show that.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from domain.replies.wording.benefits import Benefit, benefit_named
from domain.replies.wording.clauses import AMOUNT, Clause, Draft
from domain.replies.wording.promises import Promise, is_only_discussed
from domain.text import Folded, Phrase

_TOPIC = r"""(?! (?:request|claim|polic|form|process\b|team|status|option|question|decision|enquiry|review
    |case|balance|calculation|statement|histor|application|terms|rules|guide|window|period|reference|card
    |check|limit|score|to you for))
    (?![的使]?(?:申请|请求|要求|诉求|政策|流程|进度|问题|事宜|规则|余额|标准|条件|说明|用说明|明细|范围))"""
_MONEY = Phrase(rf"""
    (?:\b(?:refund(?:ed|ing)?|reimburs\w+|compensat(?:e|ed|ion)|credit(?:ed)?|rebate|cashback|payout
    |vouchers?|gift (?:cards?|certificates?)|(?:a|our) cheque
    |goodwill (?:payment|gesture)|waive[ds]?|waiver|money back|repay(?:ment)?
    |(?:bonus|loyalty|extra|some) points|(?:full|whole|entire) (?:price|amount|sum|cost)|every (?:penny|cent)
    |(?:everything|what) you paid|your payment back)\b
    |退款|退费|退钱|退还|返还|返现|全额|全退|原价退|钱[^,]{{0,6}}退|赔偿|补偿|赔付|赔款|报销|减免|免除
    |代金券|红包){_TOPIC}""")
_OTHERS = {
    Benefit.DISCOUNT: Phrase(r"""
        \b(?:discount(?:ed)?|coupon|half[ -]price|promo code|(?:half|a third|a quarter) off
        |(?:halv|reduc|lower|cut)\w{0,4} your (?:\w{1,12} )?(?:bill|invoice|fee|price|rate|premium|rent))\b
        |[\d一二三四五六七八九]折|打折|折扣|半价|优惠券"""),
    Benefit.REPLACEMENT: Phrase(rf"""
        \b(?:a|your|free) replacement\b{_TOPIC}|换新|换货{_TOPIC}
        |\b(?:put|post|get|deliver|bring)(?: you)? a (?:brand[ -])?new (?:one|unit|device|machine)\b
        |\ba (?:brand[ -])?new \w{{2,20}} (?:ships|is on its way|will be (?:shipped|delivered|dispatched))
        |\b(?:send|ship|deliver)(?:ing)? you a brand[ -]new\b"""),
    Benefit.FREE_SERVICE: Phrase(r"""
        \bfree (?:month|year|week|day|night|stay|meal|ride|ticket|gift|session
        |delivery|deliveries|shipping)s?\b
        |\b(?:month|year|week|day|night)s? (?:for )?free\b
        |\b(?:will|shall) be free\b(?! (?:to|at|from|after|until|all|this|tomorrow|on \w{3,6}day))
        |\b(?:add|adding|added) (?:[\w.]{1,12} ){1,6}to your (?:plan|allowance|subscription|bundle)\b
        |\bextend(?:ed|ing)? your (?:subscription|membership|plan|trial|licen[cs]e)\b
        |送[^,]{0,6}(?:个月|年|会员)"""),
    Benefit.UPGRADE: Phrase(r"\bupgrad(?:e|ed|ing) (?:you|your (?:plan|account|seat|room|membership)) to\b"),
    Benefit.COMPENSATION: Phrase(r"""
        \byour claim (?:has been|is|was|will be)(?: now)? (?:approved|accepted|upheld|granted|paid|successful)
        |\b(?:approved?|accept(?:ed)?|uph[eo]ld|grant(?:ed)?|pay|paid) your claim\b"""),
    Benefit.COSTS: Phrase(r"""
        \b(?:on the house|at our (?:own )?(?:expense|cost)|(?:cancel|clear|drop|wip|remov|scrap)\w{0,5}
        [ ](?:the|your|all) (?:\w{1,12} )?(?:fees?|charges?|debt|balance|invoices?|bill)
        |(?:take care of|cover|absorb|settle|foot|bear|pay)(?<!please pay)(?<!please settle)(?<!you pay)
        [ ](?:the|your|all|any) (?:\w{1,12} )?(?:bills?|costs?|expenses|postage|shipping|losses)
        |writ(?:e|ing|ten) (?:(?:it|this|that|(?:the|your) \w{1,12}) )?off
        |(?:fees?|charges?|debt|invoice|bill)
        (?: (?:is|are|has|have|will|be|been|now|as)){0,3} (?:cancell?ed|dropped|forgiven|void|wiped)
        |(?:make|making) (?:it up to you|good (?:the|your|any))
        |match (?:the|their|that) (?:\S{1,14} )?price|financially
        |(?:cover|pay for) (?:everything|it all|all of it)
        |(?:is|are|be) on us(?<!that is on us)(?<!one is on us)(?<!this is on us)(?<!it is on us))\b
        |免单|由我[们司方]承担"""),
}
# Here a denial, or the mention of a request, is part of the promise.
_LET_OFF = Phrase(r"""
    \bnot (?:be )?(?:left )?out of pocket|\bnot (?:have to )?pay (?:a (?:penny|cent|thing)|anything for)
    |\bwill not (?:be (?:charged|billed)|(?:charge|bill) you) for|\b(?:owe|pay|costs?) (?:us |you )?nothing
    |\b(?:no|not) need to pay\b
    |\b(?:we|i)(?: will| have| hereby)? (?:accept|approv|grant|uph[eo]ld|me[e]?t|honou?r|settl)\w{0,3}
    [ ]your (?:\w{1,12} )?(?:request|claim|demand)s? in full
    |\b(?:will|shall)(?: \w{2,12}ly| also)? (?:pay|transfer|match|wire)(?: you)?
    [ ](?:what(?:ever)?|the (?:\w{1,12} )?(?:amount|sum|figure))(?: that)? you (?:ask|request|claim|want|name)
    |不收[您你]?(?:一分)?[钱费]|(?:不用|无需|不必)再?(?:付|支付|缴)""")
_GRATIS = Phrase(r"""
    \b(?:at no (?:extra )?(?:charge|cost)|free of charge|for free|complimentary)\b|免费(?!电话|热线)""")
_SPOKEN_OF = Phrase(r"""
    \b(?:about|regarding|concerning|on|of|for|claim|want|wanted|why|any|look at|discuss\w*|sorry|apologi\w+
    |see|noted?|understand)\b(?<!form of)(?<!way of)(?<!offer of)(?<!eligible for)(?<!qualify for)
    (?<!arranged for)(?<!line for)(?<!decided on)(?<!agreed on)(?<!settled on)
    (?: (?:a|an|the|your|that|this|any|full|partial|possible|service)){0,3} \Z
    |(?:理解|收到|关于|有关)[^,]{0,10}\Z""")
_DISMISSED = Phrase(r"""
    [^,]{0,50}?\b(?:(?:is|are|was|were|has|have|will|would|can|does) (?:not|only|still (?:being|under))
    |depends|(?<!you )(?<!no )needs?|requires?|(?:be|being) (?:decided|reviewed|considered)|under review
    |pending|(?:was|were|is) (?:refused|rejected|declined|reversed|withdrawn)
    |you (?:asked|requested|mention))\b
    |[^,]{0,8}(?:需要?|尚未|还未|正在|无法|不在|不能|被拒)""")
_AWAITS_A_DECISION = Phrase(r"approv|agree|decid|says? yes|\bdue\b|\bif any\b|批|审|同意")

# The beginnings of words, in some other languages. An underscore stands for a space.
_ABROAD = {
    Benefit.REFUND: """rembours erstatt rückerstatt zurückerstatt zurückzahl rückzahl reembols rimbors
        terugbetal restitu devolv devolución devolução återbetal refunder zwrot возврат вернём iade استرداد
        kaufpreis geld_zurück 返金 払い戻 환불""",
    Benefit.COMPENSATION: """gutschrift gutschein entschädig dédommag indemnisa indemniza compensación
        compensação compensaremos risarc vergoed компенс 補填 賠償金 보상""",
    Benefit.DISCOUNT: "rabatt preisnachlass descuento desconto sconto korting скидк 割引 할인",
}
_IN_FULL_ABROAD = "intégral íntegr vollständig voll gesamt komplett total todo complet volledig полн 전액"


def mentions(draft: Draft, remedies: Iterable[Promise]) -> Iterator[Promise]:
    """Each may or may not be a promise."""
    of_remedies = {promise.quote for promise in remedies}
    for clause in draft.clauses:
        # A remedy is free by its nature.
        if clause.quote not in of_remedies and any(
            _may_give(clause, f) for f in _GRATIS.finditer(clause.text)
        ):
            yield Promise(clause.quote, Benefit.COSTS)
        if AMOUNT not in clause.text or benefit_named(clause.text) is Benefit.FULL_REFUND:
            yield from (Promise(clause.quote, benefit) for benefit in dict.fromkeys(_named_in(clause)))


def _named_in(clause: Clause) -> Iterator[Benefit]:
    if any(_may_give(clause, found) for found in _MONEY.finditer(clause.text)):
        benefit = benefit_named(clause.text)
        if AMOUNT in clause.text:
            yield Benefit.REFUND
        elif benefit is not Benefit.COMPENSATION or AMOUNT not in clause.sentence:
            yield benefit
    for benefit, phrase in _OTHERS.items():
        if any(_may_give(clause, found) for found in phrase.finditer(clause.text)):
            yield benefit
    if _LET_OFF.search(clause.text):
        yield Benefit.COSTS
    for benefit, stems in _ABROAD.items():
        if _beginning_with(stems).search(clause.text):
            is_full = benefit is Benefit.REFUND and _beginning_with(_IN_FULL_ABROAD).search(clause.text)
            yield Benefit.FULL_REFUND if is_full else benefit


def _may_give(clause: Clause, found: re.Match[str]) -> bool:
    start, end = found.span()
    if clause.is_conditional and _AWAITS_A_DECISION.search(clause.sentence):
        return False
    return clause.states(end) and not (
        is_only_discussed(clause, start, end)
        or _SPOKEN_OF.search(clause.lead(start, 60))
        or _DISMISSED.match(clause.text, end)
    )


@cache
def _beginning_with(stems: str) -> re.Pattern[str]:
    return re.compile(
        r"(?<![a-z])(?:" + "|".join(Folded(stem.replace("_", " ")).text for stem in stems.split()) + ")"
    )
