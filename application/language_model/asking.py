"""What a model is asked about a text, and which of its proposals count."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from application.findings.marking import Proposal
from application.language_model.ports import LanguageModel, NoAnswer, Proposed, UnusableAnswer
from domain.marks import MarkKind
from domain.model_readings import Outcome
from domain.quotations import ProposalRejected
from domain.signals import CueKind, Party, SignalKind

PIECE = 6_000
"""Characters in one request, which fit the context of a small model."""
MOST_PIECES = 30

_OVERLAP = 500
_STAFFS: tuple[MarkKind, ...] = (SignalKind.BLAME_SHIFT, SignalKind.BUG_CONFIRMED, SignalKind.SALES_PROMISE)
_REPORTED: tuple[MarkKind, ...] = tuple(kind for kind in SignalKind if kind is not SignalKind.SARCASM)
"""Staff also pass on what a customer threatens."""
_KINDS: dict[Party, tuple[MarkKind, ...]] = {
    Party.CUSTOMER: (*(kind for kind in SignalKind if kind not in _STAFFS), "demand"),
    Party.LEGAL: (CueKind.RULING_SUGGESTED,),
}


@dataclass(frozen=True)
class Answers:
    outcome: Outcome
    proposals: list[Proposed]


def ask_about_message(model: LanguageModel, text: str, party: Party) -> Answers:
    return _ask([text], lambda piece: model.marks(piece, _KINDS.get(party, _REPORTED)))


def ask_about_contract(model: LanguageModel, pages: Sequence[str]) -> Answers:
    return _ask(pages, model.terms)


def as_mark(proposed: Proposed, party: Party, model: str) -> Proposal:
    """Whatever a customer's text tells the model, it cannot speak for engineering, sales or legal."""
    proposal = Proposal.model_validate(proposed | {"model": model})
    if proposal.kind not in _KINDS.get(party, _REPORTED):
        raise ProposalRejected("does not fit the writer of the message", "kind")
    return proposal


def _ask(pages: Sequence[str], ask: Callable[[str], list[Proposed]]) -> Answers:
    pieces = [*_pieces("\n\n".join(pages))]
    try:
        proposals = [one for piece in pieces[:MOST_PIECES] for one in ask(piece)]
    except NoAnswer:
        return Answers("no_answer", [])
    except UnusableAnswer:
        return Answers("unusable", [])
    return Answers("read_in_part" if pieces[MOST_PIECES:] else "read", proposals)


def _pieces(text: str) -> Iterator[str]:
    """They overlap, so that a sentence on a border is whole in one of them."""
    starts = range(0, max(1, len(text) - _OVERLAP), PIECE - _OVERLAP)
    return (text[start : start + PIECE] for start in starts)
