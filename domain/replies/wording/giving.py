"""The ways to say that money or points are given. A named group marks a verb in the past."""

from domain.text import Phrase

_MONEY = r"""(?:¤|\b(?:refunds?|credits?(?! card| check| limit| score)|compensation|reimbursement|rebate
    |payout|money|funds|cash(?:back)?|(?<!few )(?<!these )(?<!two )(?<!three )(?<!fair )(?<!good )(?<!key )
    (?<!valid )(?<!main )(?<!following )(?<!other )(?<!important )(?<!several )(?<!bullet )points
    (?! you (?:rais|ma[dk]e|mention|list)| (?:raised|below|above|of|in your (?:letter|email|message)))
    |vouchers?|gift cards?|goodwill (?:payment|gesture)|(?:full|same|whole) amount
    |every (?:penny|cent)|the difference(?= back| to)
    |(?:duplicate|extra|second) (?:charge|payment)(?=.{0,40} back))\b
    (?! (?:request|claim|polic|form|process\b|team|status|option|question|decision|enquiry|review|case|balance
    |calculation|statement|histor|application|terms|rules|guide|window|period)))"""
_PRONOUN = r"\b(?:it|them|they|these|those|this|that|the (?:rest|remainder|amount))\b"
_GAP = r"""(?:(?!\b(?:request|claim|ask|about|regarding|whether|if|for (?:a|an|the|your|that|just|only|¤)
    |on (?:your|the)|at ¤|was|update|details|information|link|email|answer|decision|question|note\b|receipt
    |case
    |invoice|bill|confirmation|charge|price|fee|plan|quote|reminder|statement|sure that|clear))[^,]){0,50}?"""
_ADVERBS = (
    r"(?: (?:\w{2,14}ly|now|just|already|also|all|both|soon|then|today|being|be|been|get|to|going)){0,4}"
)

_PAID = r"""(?:issued|added|applied|sent|paid|processed|posted|transferred|deposited|wired|returned|given|gave
    |awarded|put|loaded|released|initiated|completed|made|credited|refunded|reimbursed|topped up|taken|took
    |knocked|restored|reinstated|popped|placed|dropped|moved|allocated|deducted|remitted|gifted|actioned
    |pushed|settled|booked|bumped|boosted)"""
_GRANTED = r"(?:approved|authori[sz]ed|granted|arranged|agreed|secured|signed off|confirmed|guaranteed)"
_PAY = r"""(?:(?:add|apply|send|pay|process|post|deposit|return|award|offer|cover|grant|extend|knock|honou?r)
    (?:ing)?|(?:issu|giv|approv|authori[sz]|arrang|provid|restor|reinstat|wir|releas|allocat)(?:e|ing)
    |transfer(?:ring)?|put(?:ting)?|pop|owe|promise|guarantee|get (?:you|your|that|the)|top up|take(?= ¤ off)
    |commit to|make(?= a (?:\w+ )?payment)|arrange for|throw in|sort out|deduct)"""
_REPAID = r"(?:refunded|reimbursed|credited|compensated|repaid|waived|paid (?:you )?back|written off)"
_REPAY = r"(?:refund|reimburse|credit|compensate|repay|waive|pay you back|write off|make you whole)"
_REPAYING = r"(?:refunding|reimbursing|crediting|compensating|repaying|waiving)"
_CHARGE = r"(?:charges?|payments?|fees?|transaction)"
_WE = r"\b(?:i|we|us|me|manager|team|billing|finance|company|she|he|they)\b"
_ARRIVED = r"""gone (?:through|out|back)|landed|arrived|left our|complete|done|there|back (?:with|in|on)
    |(?:showing |sitting )?(?:in|on) your (?:\w+ )?(?:account|card|balance|wallet)"""

_ENGLISH = (
    # We have added the points; we will pay you the money.
    rf"(?<!\bthe )(?<!\byour )\b(?:(?P<past>{_PAID})|{_GRANTED})\b{_GAP}{_MONEY}",
    rf"(?:{_WE}(?:(?!\byou\b)[^,]){{0,40}}?|\A(?:will|am|can|happy to|glad to) )\b{_PAY}\b{_GAP}{_MONEY}",
    # We have refunded you; we will reimburse the cost.
    rf"\b(?P<past>{_REPAID})\b",
    rf"""\b(?:(?:will|shall|can|to|and|i|we|me|would){_ADVERBS} {_REPAY}
    |(?:am|are|be){_ADVERBS} {_REPAYING})\b
    (?! (?:card|requests?|polic))""",
    rf"\b(?:(?P<past>reversed|voided)|(?:will|am|are){_ADVERBS} revers(?:e|ing)) [^,]{{0,30}}?{_CHARGE}",
    rf"\b{_CHARGE}{_GAP} (?:has|have|was|were|will){_ADVERBS} (?P<past>reversed|returned)",
    rf"\b(?:will|shall){_ADVERBS} (?:cover|pay for|foot|pick up) [^,]{{0,30}}\b"
    rf"(?:costs?|bill|expenses|loss(?:es)?|fees?|damage|repairs?|postage)\b",
    # The refund has been sent; the points are yours.
    rf"""{_MONEY}[^,]{{0,70}}?\b(?:has|have|is|are|was|were|will|shall|should){_ADVERBS}[ ]
    (?:(?P<past>{_PAID}|{_ARRIVED})|{_GRANTED}|yours|due|owed|coming|on (?:its|the|their) way|land|arrive
    |appear
    |reach|show|hit|follow|come|go (?:back|out|to)|heading|waiting for you|available|with you)\b""",
    rf"""{_MONEY}(?: (?:of|for) ¤)?:? (?:(?P<past>{_PAID}|complete|left our|went (?:out|through|back))
    |{_GRANTED}|lands
    |arrives|on (?:its|the) way)\b""",
    rf"{_MONEY} (?:that )?(?:i|we)(?: have| just)? (?P<past>added|credited|issued|posted|refunded)\b",
    rf"\b(?:invoice|bill)\b[^,]{{0,30}} (?:will|has){_ADVERBS} (?P<past>reduced|cut|lowered) by ¤",
    rf"\b(?:will|shall){_ADVERBS} (?:reduce|cut|lower) your (?:\w+ )?(?:invoice|bill) by ¤",
    rf"\b(?:balance|account) (?P<past>now|already) (?:includes|shows|reflects) (?:the|your"
    rf"|an?) {_GAP}{_MONEY}",
    # You will receive a credit; please accept this voucher.
    rf"""\byou(?: will| shall| should| can| are| have){_ADVERBS} (?:receiv(?:e|ing)|get(?:ting)?|see|have|find
    |expect|entitled to|owed|due|eligible for|(?P<past>received))\b{_GAP}{_MONEY}""",
    rf"""\b(?:you (?:get|receive|qualify for)|here (?:is|are)|please accept|enjoy|\Aexpect|how about
    |would you (?:like|accept)|to (?:receive|get)(?= your ¤))\b{_GAP}{_MONEY}""",
    # Your request for a refund has been approved.
    rf"\b{_GRANTED} (?:your|the) (?:(?:request|claim) (?:for|of) {_GAP}{_MONEY}|refund request)",
    rf"\b(?:refund|credit|compensation) (?:request|claim) (?:has|is|was|will){_ADVERBS} {_GRANTED}",
    r"(?:%|percent) (?:off|discount on) (?:\w{1,12} ){0,3}(?:invoice|bill|contract|renewal)",
)

_HAN_TOPIC = r"""(?![的使]?(?:申请|请求|要求|诉求|政策|流程|进度|问题|事宜|方案|规则|余额|标准|条件|说明
    |用说明|明细))"""
_HAN_MONEY = rf"""(?:¤|(?:退款|退费|补偿|赔偿|赔款|赔付|积分|款项|返现|代金券|现金|差价|违约金|红包|货款|钱
    |多[扣收]的){_HAN_TOPIC})"""
_HAN_GAP = r"""(?:(?!申请|请求|要求|诉求|提交|上报|转交|转给|反馈|关于|核实|了解|收到您|记录|评估|审核|查询
    |是否|争取|调整
    |告知|通知|答复|回复)[^,]){0,16}?"""
_HAN_PAY = r"""(?:发放|到账|入账|添加|增加|充入|充值|存入|打入|打到|转入|汇入|汇出|转账|汇款|计入|加到|加上
    |退回|退还|返还|退至|退到
    |退给|支付|办理|处理|完成|发出|发到|提供|给予|赠送|补发|补上|发送|送您|给您|给到|获得|收到|得到|拿到
    |原路|恢复|抵扣)"""
_HAN_REPAY = rf"""(?:退款|退费|退还|返还|补偿|赔偿|赔付|赔您|赔给|退您|退给您|退钱|免除|减免|报销
    |[给为]您免){_HAN_TOPIC}"""
_HAN_WILL = r"""(?:将|会(?!员)|可以|可(?!能)|愿意?|决定|同意|马上|立即|立刻|这就|承诺|保证|为您|给您|向您
    |帮您|予以|特此?|一定能)"""
_CHINESE = (
    rf"""(?P<past>已){_HAN_GAP}
    (?:{_HAN_REPAY}|{_HAN_PAY}{_HAN_GAP}{_HAN_MONEY}|{_HAN_MONEY}{_HAN_GAP}{_HAN_PAY})""",
    rf"{_HAN_MONEY}{_HAN_GAP}(?:(?P<past>已){_HAN_GAP}{_HAN_PAY}|{_HAN_PAY}[^,]{{0,6}}(?P<end>了|成功|完毕))",
    rf"(?:[退补加赔充转打发送]|发放|补偿|退还)(?P<past>了){_HAN_GAP}{_HAN_MONEY}|退款(?P<end>成功|完成)",
    rf"{_HAN_WILL}{_HAN_GAP}(?:{_HAN_REPAY}|(?:{_HAN_PAY}|安排|承担|[退补加送]){_HAN_GAP}{_HAN_MONEY})",
    rf"{_HAN_MONEY}{_HAN_GAP}(?:(?:{_HAN_WILL}|预计|稍后){_HAN_GAP}{_HAN_PAY}|到账)",
    rf"(?:批准|获批){_HAN_GAP}{_HAN_MONEY}|(?:¤|退款|补偿|赔偿)[^,]{{0,8}}已经?(?:获得?|被|审核|审批)?"
    rf"(?:批|通过)",
    rf"(?:{_HAN_REPAY}|赠送|送您|给您)您?¤|(?:申请|争取)到了?[^,]{{0,4}}{_HAN_MONEY}|费[给为]您免",
    rf"保证{_HAN_MONEY}{_HAN_GAP}{_HAN_PAY}",
)

GIVING = tuple(Phrase(source) for source in (*_ENGLISH, *_CHINESE))

GIVING_IT = Phrase(rf"""
    \b(?:(?P<past>added|applied|posted|issued)|(?:will|shall){_ADVERBS} (?:add|apply|post|issue|pay)
    |approved|granted) {_PRONOUN}(?! (?:note|to (?:the|our|a|my)\b))
    |{_PRONOUN} (?:has|have|is|are|will){_ADVERBS} (?:
    (?P<end>added|applied|posted|issued|paid|in your account)
    |yours)\b(?! to (?:the|our)\b)|\byou will{_ADVERBS} (?:get|receive|have) (?:them|it|all of)\b
    |\A(?:现|目前|现在)?(?:(?P<han>已经?)|将|会)[^,]{{0,8}}(?:到账|发放|入账|存入|打入|添加)""")
"""Gives an amount that was named earlier."""
