from domain.events import Event
from domain.model import Code, Personal


class CaseTagged(Event, name="case.tagged"):
    tags: tuple[Personal, ...]

    def excerpt(self) -> str:
        return ", ".join(self.tags)


class CaseUntagged(Event, name="case.untagged"):
    tags: tuple[Personal, ...]

    def excerpt(self) -> str:
        return ", ".join(self.tags)


class FieldSet(Event, name="case.field_set"):
    field: Code
    value: Personal | None
    """None clears the field."""

    def describe(self) -> str:
        return f"Field {self.field} {'cleared' if self.value is None else 'set'}"

    def excerpt(self) -> str | None:
        return self.value
