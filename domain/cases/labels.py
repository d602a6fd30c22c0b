"""Tags and custom fields. Neither a tag nor a field's name has letter case."""

from collections.abc import Iterable, Mapping

from domain.actors import Stamp
from domain.cases.case import Case
from domain.events import Entry, Event
from domain.model import ERASED, Code, Personal
from domain.refusals import InvalidInput
from domain.streams import Part, folds

MAX_LABELS = 200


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


def label_key(label: str) -> str:
    return " ".join(label.casefold().split())


class Labels(Part[Case]):
    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.tags: set[str] = set()
        self.fields: dict[str, str] = {}

    def tag(self, tags: Iterable[str], by: Stamp) -> None:
        if new := set(map(label_key, tags)) - self.tags:
            if len(self.tags | new) > MAX_LABELS:
                raise InvalidInput(f"a case has at most {MAX_LABELS} tags", "tags")
            self.stream.record(CaseTagged(tags=tuple(sorted(new))), by)

    def untag(self, tags: Iterable[str], by: Stamp) -> None:
        if present := set(map(label_key, tags)) & self.tags:
            self.stream.record(CaseUntagged(tags=tuple(sorted(present))), by)

    def set_fields(self, values: Mapping[str, str | None], by: Stamp) -> None:
        wanted = {label_key(name): value for name, value in values.items()}
        if len(wanted) < len(values):
            raise InvalidInput("names one field twice; letter case does not tell fields apart", "fields")
        if sum(value is not None for value in {**self.fields, **wanted}.values()) > MAX_LABELS:
            raise InvalidInput(f"a case has at most {MAX_LABELS} fields", "fields")
        for name, value in wanted.items():
            if value != self.fields.get(name):
                self.stream.record(FieldSet(field=name, value=value), by)

    @folds
    def _on_case_tagged(self, entry: Entry[CaseTagged]) -> None:
        self.tags.update(tag for tag in entry.event.tags if tag != ERASED)

    @folds
    def _on_case_untagged(self, entry: Entry[CaseUntagged]) -> None:
        self.tags.difference_update(entry.event.tags)

    @folds
    def _on_field_set(self, entry: Entry[FieldSet]) -> None:
        event = entry.event
        if isinstance(event.value, str):
            self.fields[event.field] = event.value
        else:
            del self.fields[event.field]
