from typing import Literal
from uuid import UUID

from domain.events import Event

Relation = Literal["related", "duplicate_of", "duplicated_by", "parent_of", "child_of"]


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
