"""Links between cases, of any accounts. They help people, and no rule reads them."""

from typing import Literal
from uuid import UUID

from domain.actors import Stamp
from domain.cases.case import Case
from domain.events import Entry, Event
from domain.refusals import InvalidInput, NotFound
from domain.streams import Part, folds

Relation = Literal["related", "duplicate_of", "duplicated_by", "parent_of", "child_of"]

_INVERSE: dict[Relation, Relation] = {
    "related": "related",
    "duplicate_of": "duplicated_by",
    "duplicated_by": "duplicate_of",
    "parent_of": "child_of",
    "child_of": "parent_of",
}


class CaseLinked(Event, name="case.linked"):
    """Recorded on both cases, each from its own side."""

    other_id: UUID
    relation: Relation

    def describe(self) -> str:
        return f"Linked to another case ({self.relation.replace('_', ' ')})"


class CaseUnlinked(Event, name="case.unlinked"):
    other_id: UUID

    def describe(self) -> str:
        return "Link to another case removed"


class Relations(Part[Case]):
    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.current: dict[UUID, Relation] = {}

    def link(self, other: Case, relation: Relation, by: Stamp) -> None:
        if other is self.stream:
            raise InvalidInput("a case cannot be linked to itself", "case")
        if self.current.get(other.id) != relation:
            self.stream.record(CaseLinked(other_id=other.id, relation=relation), by)
            other.record(CaseLinked(other_id=self.stream.id, relation=_INVERSE[relation]), by)

    def unlink(self, other: Case, by: Stamp) -> None:
        if other.id not in self.current:
            raise NotFound("These cases are not linked.")
        self.stream.record(CaseUnlinked(other_id=other.id), by)
        other.record(CaseUnlinked(other_id=self.stream.id), by)

    @folds
    def _on_case_linked(self, entry: Entry[CaseLinked]) -> None:
        self.current[entry.event.other_id] = entry.event.relation

    @folds
    def _on_case_unlinked(self, entry: Entry[CaseUnlinked]) -> None:
        del self.current[entry.event.other_id]
