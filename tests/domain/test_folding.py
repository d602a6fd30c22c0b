from application import registry
from domain.cases.case import CaseAssigned, CaseClosed, CaseReopened
from domain.events import EVENT_TYPES, Entry, Event
from domain.streams import Part, folds
from tests.support.source import instances_in


def entry_of(kind):
    return Entry(None, 1, kind.model_construct(), None, None)


def test_a_fold_gets_the_events_that_its_annotation_names_and_no_other():
    seen = []

    class Ends(Part):
        @folds
        def _on_end(self, entry: Entry[CaseClosed | CaseReopened]):
            seen.append(type(entry.event))

    for kind in (CaseClosed, CaseAssigned, CaseReopened):
        Ends(None).apply(entry_of(kind))
    assert seen == [CaseClosed, CaseReopened]


def test_only_the_first_fold_that_fits_is_called():
    seen = []

    class Both(Part):
        @folds
        def _on_closed(self, entry: Entry[CaseClosed]):
            seen.append("closed")

        @folds
        def _on_any(self, entry: Entry[Event]):
            seen.append("any")

    for kind in (CaseClosed, CaseAssigned):
        Both(None).apply(entry_of(kind))
    assert seen == ["closed", "any"]


def test_every_fold_of_the_domain_is_reached_by_some_event():
    parts = [kind for kind in instances_in("domain", type) if issubclass(kind, Part)]
    folding = [owner for owner in (*registry.AGGREGATES, *parts) if owner._folds._methods]
    assert folding
    for owner in folding:
        assert "apply" not in vars(owner)
        assert {owner._folds[kind] for kind in EVENT_TYPES.values()} - {None} == set(owner._folds._methods)
