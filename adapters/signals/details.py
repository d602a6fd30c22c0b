"""The details that a text states: amounts, where a product was bought, and what is asked for by when."""

import re
from collections.abc import Iterator, Sequence

from adapters.signals.phrases import family
from adapters.signals.rules import is_negated
from adapters.signals.sentences import LIST_MARK, Sentence, plain_form
from domain.amounts.prose import Amount, find_amounts
from domain.amounts.units import WORD_LIKE_CODES
from domain.signals import AmountKind, ChannelMention, Demand, DemandKind, QuotedAmount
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
    """They are claims, never inputs to a credit."""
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


_WORD = r"(?:[A-Z0-9][\w&'’-]{0,40}|e[A-Z]\w{1,20})(?:\.(?:com|cn|net|co\.uk|de))?"
_NAME = rf"(?P<name>(?=[A-Ze]){_WORD}(?: (?:& )?{_WORD}){{0,4}})"
_CHINESE_NAME = r"[\u4e00-\u9fffA-Za-z0-9]"
_ROLE = r"(?:re-?seller|distributor|dealer|retailer|seller)"
_LABEL = (
    r"(?i:(?:sold|distributed|supplied|resold) ?(?:by|through|via)\s?[:：]?|purchased ?(?:from"
    r"|at|via)\s?[:：]?"
    rf"|(?:{_ROLE}|(?:purchase|sales) ?channel|place ?of ?purchase)\s?[:：])\s{{0,3}}"
)
_PATTERNS = (
    _LABEL + _NAME,
    r"\b(?i:bought|purchased|ordered|sourced|procured|acquired|got (?:it|them|ours))(?: [\w-]{1,20}){0,6}? "
    rf"(?:from|through|via|off|at|on) (?:(?:an?|the|our|your) (?:[a-z-]{{1,20}} ){{0,2}}?)?"
    rf"(?:(?:{_ROLE}|shop|store|partner|company),? (?:called |named )?)?{_NAME}",
    rf"\b(?i:our|the|their) {_ROLE}(?:,| is| was) {_NAME}",
    rf"(?:经销商|销售商|代理商|销售方|购买渠道|销售单位|分销商)\s?[:：]\s?(?P<name>{_CHINESE_NAME}{{2,24}})",
    rf"(?:从|在|通过) ?(?P<name>(?:(?![从在]){_CHINESE_NAME}| (?=[A-Z])){{2,24}}?) ?(?:那里|那边"
    r"|上面|上|处)?(?:购买|采购|购入|买|订购)",
)
_NEXT_FIELD = re.compile(
    r"(?: |(?<=[a-z]))(?:S/?N|P/?N|Mfg|MFG|Mfd|Batch|Voltage|Serial|Model|Tel|Date|Made|Warranty|Order"
    r"|Invoice|Lot)\b.*| I\b.*| \d.*|['’]s\b.*"
)
_BUSINESS = re.compile(
    r"[a-z][A-Z]|\.com|(?i:tech|shop|store|mart|direct|plus|trad|suppl|system|electr|solution"
    r"|distrib|outlet|depot"
    r"|group|partner|online|market|deal|comput|network|global|digital|industr|equip|wholesale"
    r"|retail|hub|zone|world"
    r"|office|service|hardware|warehouse|bargain|discount|express|gadget|device|best buy|resell"
    r"|import|parts|tool"
    r"|\b(?:ltd|inc|llc|gmbh|co|corp|limited|plc|it|sons|bros)\b"
    r"|amazon|ebay|alibaba|aliexpress|taobao|tmall|newegg|costco|currys|argos|cdw|staples|temu"
    r"|craigslist|\bjd\b)"
    r"|公司|商城|商行|店|科技|电子|数码|贸易|商贸|电器|市场|官网|京东|淘宝|天猫|拼多多|闲鱼|苏宁|国美|亚马逊"
)
_NO_SELLER = re.compile(
    r"(?i:(?:mrs?|ms|dr|miss|xiao|lao|the|our|your|an?|us|you|none|unknown|n/?a|(?:mon|tues"
    r"|wednes|thurs|fri|satur|sun)day"
    r"|january|february|march|april|may|june|july|august|september|october|november|december)\b)"
    r"|(?:\w+ )?(?:Ma?c|De|Di|La|Le)[A-Z][a-z]+$|.*(?:先生|女士|经理|你们|贵司|我们|一家|这家|那家|别的|其他)"
)
_NOT_BOUGHT = re.compile(
    r"(?i:\bnot|\bnever|n['’]t|\bif|\bwhether)\b[^,.;]{0,20}$|(?:不是|没有?|如果|打算|准备)$"
)


def channels(text: str, sentences: Sequence[Sentence]) -> Iterator[ChannelMention]:
    """From prose or from a label. The code is a seller's name, never a person's."""
    for index, sentence in enumerate(sentences):
        quote = sentence.quote
        # On a label the name may stand on the line below.
        if quote.endswith((":", "：", " by")) and index + 1 < len(sentences):
            following = sentences[index + 1]
            if following.start - sentence.end <= 3:
                quote = text[sentence.start : following.end]
        for pattern in _PATTERNS:
            for match in re.finditer(pattern, quote):
                name = _NEXT_FIELD.sub("", match["name"])
                if name == match["name"] and quote.startswith((":", "："), match.end()):
                    name = name.rpartition(" ")[0] or name  # the last word labels the next field
                said = quote[match.start() : match.start("name")]
                if _is_seller(name, said) and not _NOT_BOUGHT.search(quote[: match.start()]):
                    yield ChannelMention(channel=name, quote=quote)


def _is_seller(name: str, said: str) -> bool:
    """A bare name may be a person's, so it must look like a business or be introduced as one."""
    if not 1 < len(name) <= 80 or _NO_SELLER.match(name):
        return False
    introduced = re.search(
        r"(?i)re-?seller|distribut|dealer|retailer|channel|shop|store|company|商|渠道", said
    )
    return bool(introduced or _BUSINESS.search(name))


_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_HOUR = r"(?:\d{1,2}(?::\d\d)? ?[ap]m|\d{1,2}:\d\d|noon|midnight|eod|eow|cob|close of business)"
_PERIOD = rf"(?:business day|day|week|month|quarter|year|q[1-4]|{_MONTH})"
_DATE = (
    rf"(?:(?:this |next )?(?:mon|tues|wednes|thurs|fri|satur|sun)day(?:,? (?:{_DAY} {_MONTH}"
    rf"|{_MONTH} {_DAY}))?"
    rf"|today|tomorrow|tonight|(?:the )?end of (?:the |this |next )?{_PERIOD}|(?:this|next) {_PERIOD}"
    rf"|\d{{4}}-\d\d-\d\d|\d{{1,2}}/\d{{1,2}}(?:/\d{{2,4}})?|{_MONTH} {_DAY}(?:,? \d{{4}})?"
    rf"|(?:the )?{_DAY} (?:of )?{_MONTH}(?: \d{{4}})?|the \d{{1,2}}(?:st|nd|rd|th)|renewal|month[- ]end)"
)
_COUNT = "[0-9一二两三四五六七八九十半]{1,4}"
_DEADLINES = (
    rf"\b(?:within|in) (?:the next )?[\w-]{{1,12}} (?:business |working |calendar )?(?:minute"
    r"|hour|hr|day|week|month)s?\b"
    rf"|\bwithin (?:\d{{1,3}} ?h|the (?:hour|day|week|month))\b"
    rf"|\b(?:by|before|no later than|until) (?:{_HOUR}(?: (?:on )?{_DATE})?|{_DATE}(?: (?:at )?{_HOUR})?)\b"
    rf"|{_COUNT} ?个?(?:工作日|小时|天|日|周|星期|月)[之以]?内"
    r"|(?:[本这下]个?(?:周|星期)[一二三四五六日]?|(?:周|星期)[一二三四五六日]|[今明后][天日晚]"
    r"|[本这下]?个?月底?|年底"
    rf"|(?:{_COUNT}月)?{_COUNT}[日号]|{_COUNT}月底?|下班)(?:[上中下]午)?(?:下班|{_COUNT}点)?[之以]?[前内]",
    r"\b(?:today|tomorrow|tonight|(?:this|next) week|immediately|at once|right (?:now|away)|asap"
    r"|as soon as possible|without delay)\b|[今明]天|[本这]周|立即|立刻|马上|尽快",
)
_INLINE_ITEM = re.compile(r"(?<=[:：;；,，\s])[(（]?\d[)）、.](?!\d)\s?")


def demands(sentences: Sequence[Sentence]) -> Iterator[Demand]:
    lead: Sentence | None = None
    for sentence in sentences:
        mark = LIST_MARK.match(sentence.quote)
        if lead and mark:
            if item := sentence.quote[mark.end() :]:
                yield _demand(item, lead)
        elif sentence.quote.endswith((":", "：")):
            lead = sentence if sentence.has("list_lead") else None
        elif lead is None or sentence.opens_line:
            lead = None
            yield from _in_prose(sentence)


def _in_prose(sentence: Sentence) -> Iterator[Demand]:
    opening, *items = _INLINE_ITEM.split(sentence.quote)
    if len(items) > 1 and (lead := Sentence(0, opening)).has("list_lead"):
        yield from (_demand(quote, lead) for item in items if (quote := item.strip(" ;；,，")))
    elif asked := [match for match in sentence.find("demanding") if not is_negated(sentence, match)]:
        since = asked[0].start()
        demand = _demand(sentence.quote, sentence, since)
        if demand.deadline or (demand.kind is not DemandKind.OTHER and not sentence.has("labelling")):
            yield demand
            joined = (match.end() for match in sentence.find("and") if match.start() > since)
            further = {_demand(sentence.quote, sentence, start): None for start in joined}
            yield from (other for other in further if other != demand)


def _demand(quote: str, lead: Sentence, since: int = 0) -> Demand:
    """The thing named first after the asking is the thing asked for."""
    asked = Sentence(0, quote)
    named = [
        (match.start() < since, match.start(), kind)
        for kind in family("demand")
        for match in asked.find(f"demand.{kind}")
        if not is_negated(asked, match)
    ]
    kind = DemandKind(min(named)[2]) if named else DemandKind.OTHER
    return Demand(kind=kind, quote=quote, deadline=_deadline(quote) or _deadline(lead.quote))


def _deadline(text: str) -> str | None:
    return next((match.group() for pattern in _DEADLINES if (match := re.search(pattern, text, re.I))), None)
