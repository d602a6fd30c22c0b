"""What a text reader marked. It is recorded once, at intake; replay never reads text again."""

from enum import StrEnum

from domain.labels import FaultNames, ProductNames, Seller
from domain.model import Code, Model, Personal
from domain.money import Number, Unit


class Party(StrEnum):
    CUSTOMER = "customer"
    SUPPORT = "support"
    SALES = "sales"
    PRODUCT = "product"
    ENGINEERING = "engineering"
    LEGAL = "legal"
    MANAGEMENT = "management"


class SignalKind(StrEnum):
    SARCASM = "sarcasm"
    CHURN_THREAT = "churn_threat"
    LEGAL_THREAT = "legal_threat"
    SOCIAL_MEDIA = "social_media"
    BLAME_SHIFT = "blame_shift"
    BUG_CONFIRMED = "bug_confirmed"
    SALES_PROMISE = "sales_promise"
    EXPANSION_INTENT = "expansion_intent"


class CueKind(StrEnum):
    """Supporting facts, which weigh for or against a finding but raise none."""

    BUG_DENIED = "bug_denied"
    FIX_CLAIMED = "fix_claimed"
    RECURRENCE = "recurrence"
    COMPLAINT = "complaint"
    RULING_SUGGESTED = "ruling_suggested"


class DemandKind(StrEnum):
    FIX = "fix"
    EXPLANATION = "explanation"
    COMPENSATION = "compensation"
    REFUND = "refund"
    REPLACEMENT = "replacement"
    ANSWER = "answer"
    ESCALATION = "escalation"
    OTHER = "other"


class AmountKind(StrEnum):
    CONTRACT_VALUE = "contract_value"
    BUDGET = "budget"
    LOSS = "loss"
    COMPENSATION = "compensation"
    OTHER = "other"


_PLATFORMS = (
    "Weibo Xiaohongshu Douyin Kuaishou Zhihu Bilibili WeChat Heimao Dianping Tieba X Facebook Instagram "
    "LinkedIn TikTok YouTube Reddit Trustpilot Yelp Google G2 Capterra "
    "app_store forum blog press social_media"
)
_OFFERS = "replacement refund credit discount upgrade priority_handling other"

SUBJECTS: dict[str, tuple[str, ...]] = {
    SignalKind.SOCIAL_MEDIA: tuple(_PLATFORMS.split()),
    SignalKind.SALES_PROMISE: tuple(_OFFERS.split()),
    "demand": tuple(DemandKind),
    "amount": tuple(AmountKind),
}
"""By the kind of mark. A subject stays in its event for ever, so it is never free text."""


class Signal(Model):
    kind: SignalKind
    quote: Personal
    subject: Code | None = None
    """From a fixed vocabulary: the platform of a post, or what a promise offers."""


class Cue(Model):
    kind: CueKind
    quote: Personal


class Demand(Model):
    kind: DemandKind
    quote: Personal
    deadline: Personal | None = None
    """As worded, such as "by Friday"."""


class QuotedAmount(Model):
    kind: AmountKind
    amount: Number
    unit: Unit | None = None
    quote: Personal


class ChannelMention(Model):
    """Where a text says that the product was bought."""

    channel: Seller
    quote: Personal


class Topics(Model):
    products: ProductNames = ()
    faults: FaultNames = ()
    """Error codes (`E-17`), symptoms from a fixed vocabulary (`overheating`), or a digest (`text:…`)."""


class Marks(Model):
    reader: Code
    """The reader's name and version, such as `rules/1`."""
    signals: tuple[Signal, ...] = ()
    cues: tuple[Cue, ...] = ()
    demands: tuple[Demand, ...] = ()
    amounts: tuple[QuotedAmount, ...] = ()
    channels: tuple[ChannelMention, ...] = ()
    topics: Topics = Topics()
    is_cut: bool = False
    """The text was too long to be read to its end, so a missing mark shows nothing."""
