"""What a reply can promise without naming a figure."""

from enum import StrEnum

from domain.text import Folded, Phrase


class Benefit(StrEnum):
    COMPENSATION = "compensation"
    MONEY = "money"
    POINTS = "points"
    SERVICE_CREDIT = "service_credit"
    REFUND = "refund"
    FULL_REFUND = "full_refund"
    COSTS = "costs"
    DISCOUNT = "discount"
    REPLACEMENT = "replacement"
    REPAIR = "repair"
    UPGRADE = "upgrade"
    WARRANTY = "warranty"
    FREE_SERVICE = "free_service"
    OTHER = "other"

    @property
    def needs(self) -> str:
        """What the case must hold before a reply may promise it."""
        return _NEEDS.get(self, f"an approved remedy such as {self}")


_NEEDS = {
    Benefit.COMPENSATION: "an approved amount of money or points",
    Benefit.MONEY: "an approved amount of money",
    Benefit.POINTS: "approved points",
    Benefit.SERVICE_CREDIT: "an approved SLA credit",
    Benefit.REFUND: "an approved refund",
    Benefit.FULL_REFUND: "an approved refund of a whole recorded payment, or its amount in the text",
    Benefit.COSTS: "the granted amount in the text, since a cost, fee or share can be of any size",
    Benefit.OTHER: "an approved remedy of a name that is not listed",
}

_PAYS_BACK = r"refund|money(?: [^,]{0,20})? back|repa(?:y|id)|\brevers|\bvoided|退"
_IN_FULL = r"""\b(?:full|fully|whole|entire|entirely|complete refund|every (?:penny|cent)|everything
    |all (?:of )?(?:your|the|it)|what you paid)\b|100 ?%|全额|全款|全部|原价|如数"""
_WHOLE_THING = r"""refund(?:ed|ing)? (?:you )?(?:for )?(?:your|the|this|that) (?:\w{1,12} )?
    (?:order|purchase|price|subscription|invoice|booking)\b(?! (?:number|page))
    |\b(?:order|purchase|subscription|booking) (?:has|will|is|was)[^,]{0,20} refunded"""
_OF_ANY_SIZE = r"""\b(?:half|double|twice|triple|the difference|losses|loss|damages?|costs?|expenses|fees?
    |postage|waiv\w+|writ\w+ off|out of pocket|make you whole|reimburs\w+ (?:you )?for)\b|%|per ?cent
    |\b(?:cover|pay for|foot|pick up) (?:the|your|all|any)\b
    |一半|双倍|[两三十]倍|差价|损失|费用|[运修务]费|免除|减免|报销"""
_BY_WORDS = {
    Benefit.POINTS: Phrase("points|积分"),
    Benefit.FULL_REFUND: Phrase(rf"""
        (?:{_PAYS_BACK}|reimburs)[^,]{{0,60}}(?:{_IN_FULL})|(?:{_IN_FULL})[^,]{{0,60}}(?:{_PAYS_BACK}|reimburs|\bback\b)
        |{_WHOLE_THING}|\b(?:full|whole|entire) (?:purchase )?price"""),
    Benefit.COSTS: Phrase(
        rf"{_OF_ANY_SIZE}|(?:compensat|credit|[赔补]偿)[^,]{{0,30}}(?:in full|全额|全部)|全额[赔补]"
    ),
    Benefit.REFUND: Phrase(rf"{_PAYS_BACK}|reimburs"),
    Benefit.SERVICE_CREDIT: Phrase(r"\b(?:service|sla) credit"),
    Benefit.MONEY: Phrase(r"\b(?:money|cash|funds|pay|paid|payment|payout)\b|现金|钱|款"),
}
_REMEDIES = {
    Benefit.DISCOUNT: Phrase("discount|coupon|折|优惠"),
    Benefit.REPLACEMENT: Phrase("replac|exchang|swap|new |换"),
    Benefit.REPAIR: Phrase("repair|维修"),
    Benefit.UPGRADE: Phrase("upgrad|升级"),
    Benefit.WARRANTY: Phrase("warrant|保"),
    Benefit.FREE_SERVICE: Phrase(
        r"\b(?:month|year|week|subscription|service|period)|\Afree\Z|免费(?:服务|期|\Z)"
    ),
}


def benefit_named(words: str) -> Benefit:
    """The kind and extent of the money that folded words give."""
    return next(
        (benefit for benefit, phrase in _BY_WORDS.items() if phrase.search(words)), Benefit.COMPENSATION
    )


def benefits_of_remedy(name: str) -> set[Benefit]:
    words = Folded(name.replace("_", " ")).text
    return {benefit for benefit, phrase in _REMEDIES.items() if phrase.search(words)} or {Benefit.OTHER}
