"""For each kind of signal: what says it outright, and what a passage needs before the model is asked."""

from collections.abc import Sequence
from dataclasses import dataclass

from adapters.signals.rules import ANYONE, CUSTOMER, STAFF, Rule, any_fires, is_negated
from adapters.signals.sentences import Sentence
from domain.signals import Party, SignalKind

_SALES = frozenset({Party.SALES})
_BY_SALES = "class.seller|promised_to_us"
_PUBLISHED = "class.publish|exposing"
# The model adds up words, so a passage far longer than those it learnt from scores high by length alone.
_LONGEST, _LONGEST_CHINESE = 300, 70
_REPORTED = "about_customer|note_style"


@dataclass(frozen=True)
class Gate:
    outright: tuple[Rule, ...]
    """One of these is enough for a mark."""
    rules: tuple[Rule, ...] = ()
    """One of these must fire for the model to be asked."""
    veto: str = ""
    """Concepts that keep a passage from the model."""
    denied: str = ""
    """A concept that does so if it is there only in the negative: "we will not cancel"."""
    doubt: str = ""
    """Concepts that count against the signal, in the passage or beside it, as a veto beside it does."""
    contrary: str = ""
    """Concepts, in the passage or beside it, that rule out even an outright mark."""
    sureness: float = 0.8
    """The least probability for a mark by the model. Cross-validation may ask for more, but never for less,
    as it knows only the kinds of text that training has."""

    def is_outright(
        self, passage: Sequence[Sentence], around: Sequence[Sentence], party: Party | None
    ) -> bool:
        return (
            any_fires(self.outright, passage, party)
            and not any(sentence.has(*self.contrary.split()) for sentence in around)
            and not _is_boilerplate(passage, party)
        )

    def is_doubted(self, around: Sequence[Sentence]) -> bool:
        return any(sentence.has(*self.veto.split(), *self.doubt.split()) for sentence in around)

    def admits(self, passage: Sequence[Sentence], party: Party | None) -> bool:
        if sum(len(s.plain) / (_LONGEST_CHINESE if s.chinese else _LONGEST) for s in passage) > 1:
            return False
        if not any_fires(self.rules, passage, party) or _is_boilerplate(passage, party):
            return False
        if any(sentence.has(*self.veto.split()) for sentence in passage):
            return False
        negated = [
            is_negated(s, match) for name in self.denied.split() for s in passage for match in s.find(name)
        ]
        return not negated or not all(negated) or any(sentence.has("resolve") for sentence in passage)


def _is_boilerplate(passage: Sequence[Sentence], party: Party | None) -> bool:
    return party is None and any(sentence.has("boilerplate") for sentence in passage)


def _intent(own: str, subjectless: str, unless: str) -> tuple[Rule, ...]:
    return (
        Rule(own, CUSTOMER, unless=unless, own=True, direct=True),
        Rule(subjectless, CUSTOMER, unless=unless, direct=True),
    )


GATES = {
    SignalKind.SARCASM: Gate(
        (
            Rule("mock_thanks", CUSTOMER),
            Rule("bare_praise", CUSTOMER, nearby="grievance", negatable=False),
            Rule("mock_cheer", CUSTOMER, nearby="grievance"),
        ),
        (Rule("approval", CUSTOMER, nearby="trouble|grievance", unless="concession", negatable=False),),
        doubt="relief concession class.plain_anger",
        contrary="meant",
        sureness=0.95,
    ),
    SignalKind.CHURN_THREAT: Gate(
        (*_intent("i_leave", "farewell", unless="not_leaving"), Rule("they_leave", STAFF, asserted=True)),
        (
            Rule("parting", CUSTOMER, nearby="discontent", negatable=False),
            Rule("leaving", STAFF, needs=_REPORTED, unless="how_to"),
        ),
        veto="not_churn product_use",
        denied="leaving",
    ),
    SignalKind.LEGAL_THREAT: Gate(
        (*_intent("i_sue", "legal_warning", unless="not_legal"), Rule("they_sue", STAFF, asserted=True)),
        (
            Rule("class.law", CUSTOMER),
            Rule("legal_step", CUSTOMER),
            Rule("legal_step", STAFF, needs=_REPORTED, asserted=True),
        ),
        veto="not_legal against_us",
        denied="legal_step",
    ),
    SignalKind.SOCIAL_MEDIA: Gate(
        (
            *_intent("i_publish", "public_warning", unless="not_exposure"),
            Rule("they_published", STAFF, needs="platform|audience", unless="not_exposure", asserted=True),
        ),
        (
            Rule("publicity", CUSTOMER, nearby=_PUBLISHED),
            Rule("publicity", STAFF, nearby=_PUBLISHED, asserted=True),
        ),
        veto="not_exposure",
        denied="publishing exposing",
    ),
    SignalKind.BLAME_SHIFT: Gate(
        (Rule("their_fault", STAFF, unless="retraction", asserted=True),),
        (
            Rule("blaming", STAFF, unless="how_to", asserted=True),
            Rule("not_ours", STAFF, asserted=True, negatable=False),
            Rule("fault_finding", STAFF, nearby="their_side", unless="how_to", asserted=True),
            Rule("reproach", STAFF),
        ),
        veto="retraction",
        denied="blaming",
        doubt="request our_bug",
    ),
    SignalKind.BUG_CONFIRMED: Gate(
        (Rule("is_a_bug", STAFF, unless="not_confirmed bug_denial", asserted=True, certain=True),),
        (Rule("software_fault", STAFF, asserted=True, certain=True),),
        veto="not_confirmed bug_denial",
        denied="bug",
        doubt="blaming not_ours fix_claim",
    ),
    SignalKind.SALES_PROMISE: Gate(
        (Rule("was_promised", ANYONE, needs="of_value", unless="not_promise own_sales", asserted=True),),
        (
            Rule("undertaking", CUSTOMER, nearby=_BY_SALES, unless="supposing own_sales"),
            Rule("undertaking", STAFF, nearby=_BY_SALES, unless="supposing"),
            Rule("undertaking", _SALES),
            Rule("offer", _SALES),
        ),
        veto="not_promise",
    ),
    SignalKind.EXPANSION_INTENT: Gate(
        (Rule("i_buy_more", CUSTOMER, unless="not_expansion", own=True, direct=True),),
        (
            Rule("growth", CUSTOMER, nearby="buying_more|class.purchase|class.unit"),
            Rule("growth", STAFF, nearby=f"{_REPORTED}|class.purchase"),
        ),
        veto="not_expansion",
        doubt="leaving class.plain_anger",
        denied="buying_more",
    ),
}
