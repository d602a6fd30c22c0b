"""How a complaint ended, in the words that registers and regulators use."""

from enum import StrEnum

from domain.names import code_key


class Outcome(StrEnum):
    UPHELD = "upheld"
    PARTLY_UPHELD = "partly_upheld"
    NOT_UPHELD = "not_upheld"
    WITHDRAWN = "withdrawn"
    RESOLVED = "resolved"
    """Settled, with no word on who was right. Nor do the CFPB's three, which follow, have one."""
    MONETARY_RELIEF = "monetary_relief"
    NON_MONETARY_RELIEF = "non_monetary_relief"
    EXPLANATION = "explanation"


_SPELLINGS = {
    Outcome.UPHELD: """uphold, fully upheld, upheld in full, wholly upheld, justified, substantiated, founded,
        in favour of customer, in favor of customer, in favour of complainant, 成立, 投诉成立""",
    Outcome.PARTLY_UPHELD: """partially upheld, part upheld, upheld in part, upheld partly, upheld partially,
        partial, partial uphold, partially uphold, partly, partly justified, partially justified,
        partly substantiated, partially substantiated, 部分成立""",
    Outcome.NOT_UPHELD: """not uphold, non upheld, rejected, reject, declined, denied, dismissed, defended,
        unjustified, not justified, unsubstantiated, not substantiated, unfounded, in favour of firm,
        in favor of firm, 不成立, 投诉不成立, 驳回""",
    Outcome.WITHDRAWN: "withdrawn by customer, withdrawn by complainant, discontinued, abandoned, 撤回, 撤诉",
    Outcome.RESOLVED: "settled, resolved informally, informally resolved, summary resolution, 已解决, 和解",
    Outcome.MONETARY_RELIEF: "with monetary relief",
    Outcome.NON_MONETARY_RELIEF: "with non-monetary relief",
    Outcome.EXPLANATION: "with explanation",
}
_OUTCOMES = {
    code_key(spelling): outcome
    for outcome, spellings in _SPELLINGS.items()
    for spelling in (outcome.value, *spellings.split(","))
}


def outcome_in(label: str | None) -> Outcome | None:
    """None for a label that we do not know, which never reads as not upheld."""
    return _OUTCOMES.get(code_key(label or "").removeprefix("closed").removeprefix("complaint"))
