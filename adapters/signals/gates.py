"""What must hold before a passage can carry a signal, however high the model scores it."""

from collections.abc import Sequence
from dataclasses import dataclass

from adapters.signals.rules import CUSTOMER, STAFF, Rule, is_negated
from adapters.signals.sentences import Sentence
from domain.signals import Party, SignalKind


@dataclass(frozen=True)
class Gate:
    rules: tuple[Rule, ...]
    """One of these must fire in the passage."""
    veto: str = ""
    """Concepts that take the meaning away."""
    denied: str = ""
    """A concept that closes the gate if it is there only in the negative: "we will not cancel"."""

    doubt: str = ""
    """Concepts that count against the signal, in the passage or beside it, as a veto beside it does."""

    def is_doubted(self, around: Sequence[Sentence]) -> bool:
        return any(sentence.has(*self.veto.split(), *self.doubt.split()) for sentence in around)

    def admits(self, passage: Sequence[Sentence], party: Party | None) -> bool:
        if not any(party in r.speakers and r.fires(s, passage) for r in self.rules for s in passage):
            return False
        vetoes = [*self.veto.split(), *(["boilerplate"] if party is None else [])]
        if any(sentence.has(*vetoes) for sentence in passage):
            return False
        negated = [
            is_negated(s, match) for name in self.denied.split() for s in passage for match in s.find(name)
        ]
        return not negated or not all(negated) or any(sentence.has("resolve") for sentence in passage)


_SALES = frozenset({Party.SALES})
_BY_SALES = "class.seller|promised_to_us"
_REPORTED = "about_customer|note_style"

GATES = {
    SignalKind.SARCASM: Gate(
        (Rule("approval", CUSTOMER, nearby="contradiction", negatable=False),),
        doubt="relief concession class.plain_anger",
    ),
    SignalKind.CHURN_THREAT: Gate(
        (
            Rule("parting", CUSTOMER, nearby="discontent", negatable=False),
            Rule("leaving", STAFF, needs=_REPORTED, unless="how_to"),
        ),
        veto="not_churn",
        denied="leaving",
    ),
    SignalKind.LEGAL_THREAT: Gate(
        (
            Rule("class.law", CUSTOMER),
            Rule("legal_step", CUSTOMER),
            Rule("legal_step", STAFF, needs=_REPORTED, asserted=True),
        ),
        veto="not_legal",
        denied="legal_step",
    ),
    SignalKind.SOCIAL_MEDIA: Gate(
        (Rule("publicity", CUSTOMER), Rule("publicity", STAFF, asserted=True)),
        veto="not_exposure",
        denied="publishing exposing",
    ),
    SignalKind.BLAME_SHIFT: Gate(
        (
            Rule(
                "fault_finding", STAFF, nearby="class.them|blaming|not_ours", unless="how_to", asserted=True
            ),
            Rule("reproach", STAFF),
        ),
        veto="retraction",
        denied="blaming",
        doubt="request our_bug",
    ),
    SignalKind.BUG_CONFIRMED: Gate(
        (Rule("software_fault", STAFF, asserted=True, certain=True),),
        veto="not_confirmed bug_denial",
        denied="bug",
        doubt="blaming not_ours fix_claim",
    ),
    SignalKind.SALES_PROMISE: Gate(
        (
            Rule("undertaking", CUSTOMER, nearby=_BY_SALES, unless="supposing own_sales"),
            Rule("undertaking", STAFF, nearby=_BY_SALES, unless="supposing"),
            Rule("undertaking", _SALES),
            Rule("offer", _SALES),
        ),
        veto="not_promise",
    ),
    SignalKind.EXPANSION_INTENT: Gate(
        (Rule("growth", CUSTOMER), Rule("growth", STAFF, nearby=f"{_REPORTED}|class.purchase")),
        veto="not_expansion",
        doubt="leaving class.plain_anger",
        denied="buying_more",
    ),
}
