"""Terms that a model or an assistant read in a contract. One counts for nothing until a manager takes it."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID, uuid4

from domain.accounts.account import Account
from domain.accounts.contracts import ContractRecorded, Contracts
from domain.actors import Stamp
from domain.events import Entry, Event, Source
from domain.model import Code, Personal
from domain.quotations import ProposalRejected, check_proposal, is_quoted
from domain.refusals import NotFound
from domain.sla.clauses import Quotation
from domain.sla.fragments import field_of, figures_of, with_term
from domain.sla.revisions import carried, revises
from domain.sla.terms import Terms
from domain.streams import Part

MOST_OPEN = 100


class TermSuggested(Event, name="account.term_suggested"):
    suggestion_id: UUID
    source: Source
    term: Terms
    quote: Personal
    page: int
    model: Code | None = None

    def describe(self) -> str:
        return f"A term was suggested{f' by {self.model}' if self.model else ''}"

    def excerpt(self) -> str:
        return self.quote


class TermSuggestionSettled(Event, name="account.term_suggestion_settled"):
    suggestion_id: UUID
    accepted: bool
    reason: Personal | None = None

    def describe(self) -> str:
        return f"A suggested term was {'accepted' if self.accepted else 'dismissed'}"


class SuggestedTerms(Part[Account]):
    def __init__(self, stream: Account) -> None:
        super().__init__(stream)
        self._made: dict[UUID, Entry[TermSuggested]] = {}
        self._settled: set[UUID] = set()

    def version_of(self, evidence_id: UUID) -> UUID | None:
        """The version that holds that document's terms now. Its amendments are other documents' words."""
        contracts = Contracts.of(self.stream)
        return next((id for id in contracts.recorded if contracts.document_of(id) == evidence_id), None)

    def open_on(self, contract_id: UUID) -> list[Entry[TermSuggested]]:
        if not self._made or not (document := Contracts.of(self.stream).document_of(contract_id)):
            return []
        terms = Contracts.of(self.stream).terms_of(contract_id)
        return [
            entry
            for id, entry in self._made.items()
            if id not in self._settled
            and entry.event.source.evidence_id == document
            and self.version_of(document) == contract_id
            and revises(entry.event.term, terms)
        ]

    def suggest(
        self, evidence_id: UUID, pages: Sequence[str], term: Terms, quote: str, model: str | None, by: Stamp
    ) -> UUID | None:
        """None if the terms say so already. What was suggested before is not suggested again."""
        field_of(term)
        page, text = next(((n, text) for n, text in enumerate(pages, 1) if is_quoted(text, quote)), (1, ""))
        quote, source = check_proposal(text, quote, figures_of(term)), Source(evidence_id=evidence_id)
        made = (entry.event for entry in self._made.values())
        if known := next((one for one in made if (one.source, one.term) == (source, term)), None):
            return known.suggestion_id
        version = self.version_of(evidence_id)
        if version is None or not revises(term, Contracts.of(self.stream).terms_of(version)):
            return None
        if len(self.open_on(version)) >= MOST_OPEN:
            raise ProposalRejected(
                f"these terms have {MOST_OPEN} open suggestions; settle some first", "term"
            )
        suggested = TermSuggested(
            suggestion_id=uuid4(), source=source, term=term, quote=quote, page=page, model=model
        )
        return self.stream.record(suggested, by).event.suggestion_id

    def accept(self, contract_id: UUID, suggestion_id: UUID, by: Stamp) -> UUID:
        """Gives the corrected version. Terms that were only proposed still are."""
        suggested, contracts = self._open(contract_id, suggestion_id), Contracts.of(self.stream)
        old = contracts.recorded[contract_id].event
        terms, place = with_term(contracts.terms_of(contract_id), suggested.term)
        kept = (one for one in carried(old.quotations, old.terms, terms, corrected=True) if one.term != place)
        version = ContractRecorded(
            contract_id=uuid4(),
            terms=terms,
            confirmed=contracts.get(contract_id).confirmed,
            quotations=(*kept, Quotation(term=place, quote=suggested.quote, page=suggested.page)),
        )
        corrected = contracts.correct(contract_id, version, by)
        self.stream.record(TermSuggestionSettled(suggestion_id=suggestion_id, accepted=True), by)
        return corrected

    def dismiss(self, contract_id: UUID, suggestion_id: UUID, reason: str, by: Stamp) -> None:
        self._open(contract_id, suggestion_id)
        self.stream.record(
            TermSuggestionSettled(suggestion_id=suggestion_id, accepted=False, reason=reason), by
        )

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case TermSuggested():
                self._made[event.suggestion_id] = entry
            case TermSuggestionSettled():
                self._settled.add(event.suggestion_id)

    def _open(self, contract_id: UUID, suggestion_id: UUID) -> TermSuggested:
        for entry in self.open_on(contract_id):
            if entry.event.suggestion_id == suggestion_id:
                return entry.event
        raise NotFound("These terms have no open suggestion with that id.")
