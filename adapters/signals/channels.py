"""Where a product was bought, from prose or from a label. The code is a seller's name, never a person's."""

import re
from collections.abc import Iterator, Sequence

from adapters.signals.sentences import Sentence
from domain.signals import ChannelMention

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
