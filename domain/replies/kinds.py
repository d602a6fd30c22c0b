"""The kinds of reply, and what each asks of its text."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from domain.refusals import InvalidInput


class ReplyKind(StrEnum):
    REFUND_GRANTED = "refund_granted"
    REFUSAL = "refusal"
    PUBLIC_REVIEW = "public_review"
    TROUBLESHOOTING = "troubleshooting"
    BILLING_ERROR = "billing_error"
    FEATURE_REQUEST = "feature_request"
    APOLOGY = "apology"
    PRICE_CHANGE = "price_change"
    OUTAGE_UPDATE = "outage_update"
    WRONG_COMPANY = "wrong_company"
    CHARGEBACK_FACTS = "chargeback_facts"
    FAKE_REVIEW_REFUSAL = "fake_review_refusal"
    REVIEW_REQUEST = "review_request"
    ACKNOWLEDGEMENT = "acknowledgement"
    HOLDING = "holding"
    ESCALATION_NOTICE = "escalation_notice"
    FINAL_RESPONSE = "final_response"
    SUMMARY_RESOLUTION = "summary_resolution"
    GENERAL = "general"


@dataclass(frozen=True)
class KindSpec:
    asks: tuple[str, ...]
    word_limit: int | None = None
    """A reply stays under it: one of exactly this length is too long."""
    banned_phrases: tuple[str, ...] = ()
    public: bool = False
    """Anyone can read it, whatever its channel."""
    internal: bool = False
    """It answers a colleague, never a customer."""

    @property
    def checklist(self) -> tuple[str, ...]:
        """What code cannot check, so the approver does."""
        return (*self.asks, "Promises nothing that the case has not granted")


_STATUS = KindSpec(asks=("Says where the case stands", "Says what comes next"))

KINDS: Mapping[ReplyKind, KindSpec] = {
    ReplyKind.REFUND_GRANTED: KindSpec(
        word_limit=90,
        banned_phrases=(
            "as per our policy",
            "根据我们的政策",
            "按照我们的政策",
            "根据公司规定",
            "按照公司规定",
        ),
        asks=("Grants the refund at once", "Says when the money lands", "Asks for no forms"),
    ),
    ReplyKind.REFUSAL: KindSpec(
        word_limit=110,
        banned_phrases=("unfortunately", "we regret", "遗憾", "不幸的是"),
        asks=("Says no within two sentences", "Offers one real alternative"),
    ),
    ReplyKind.PUBLIC_REVIEW: KindSpec(
        word_limit=80,
        public=True,
        asks=(
            "Names one step taken",
            "Invites private contact, without demanding it",
            "Does not play the experience down",
        ),
    ),
    ReplyKind.TROUBLESHOOTING: KindSpec(
        word_limit=90, asks=("Gives the fix kindly", "Does not blame the customer")
    ),
    ReplyKind.BILLING_ERROR: KindSpec(
        word_limit=100,
        asks=(
            "Puts the fix first",
            "Owns the error",
            "Commits to today",
            "Names a fallback person",
            "Does not answer a threat",
        ),
    ),
    ReplyKind.FEATURE_REQUEST: KindSpec(
        word_limit=80,
        asks=("Gives no false date", "Gives one reason", "Gives a workaround", "Logs the vote"),
    ),
    ReplyKind.APOLOGY: KindSpec(
        word_limit=90,
        banned_phrases=("may have received", "可能收到", "可能已收到", "可能已经收到"),
        asks=("Admits the mistake in the first sentence", "Says what happened", "Says what changed"),
    ),
    ReplyKind.PRICE_CHANGE: KindSpec(
        word_limit=100,
        asks=(
            "Puts both prices in the first sentence",
            "Gives one reason",
            "Says what the customer gets",
            "Says how to cancel",
        ),
    ),
    ReplyKind.OUTAGE_UPDATE: KindSpec(
        word_limit=70,
        banned_phrases=("we take this seriously", "我们高度重视", "我们非常重视"),
        asks=(
            "Says what is down, and since when",
            "Says what is being done",
            "Says when the next update comes",
            "Guesses no cause",
        ),
    ),
    ReplyKind.WRONG_COMPANY: KindSpec(
        word_limit=50, asks=("Is kind", "Points onward", "Invents no details of the other party")
    ),
    ReplyKind.CHARGEBACK_FACTS: KindSpec(
        asks=("Lists order, delivery, customer contact and dispute as dated bullets", "Has no prose")
    ),
    ReplyKind.FAKE_REVIEW_REFUSAL: KindSpec(
        word_limit=70,
        internal=True,
        asks=("Declines plainly", "Gives one reason", "Offers a review request instead"),
    ),
    ReplyKind.REVIEW_REQUEST: KindSpec(
        asks=("Asks a real customer for an honest review", "Neither writes nor rewards a review")
    ),
    ReplyKind.ACKNOWLEDGEMENT: _STATUS,
    ReplyKind.HOLDING: _STATUS,
    ReplyKind.ESCALATION_NOTICE: _STATUS,
    ReplyKind.FINAL_RESPONSE: _STATUS,
    ReplyKind.SUMMARY_RESOLUTION: KindSpec(
        asks=("The customer has accepted our answer", "Says where to go if they change their mind")
    ),
    ReplyKind.GENERAL: _STATUS,
}


def parse_kind(name: str) -> ReplyKind:
    try:
        return ReplyKind(name.strip().lower().replace("-", "_").replace(" ", "_"))
    except ValueError:
        raise InvalidInput(f"is not a kind of reply; use one of {', '.join(ReplyKind)}", "kind") from None
