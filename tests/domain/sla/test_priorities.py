import pytest

from tests.domain.sla.given import target, terms


def priority_of(name, *own, **mapped):
    return terms(targets=[target(priority=one) for one in own], priorities=mapped).priority_of(name)


@pytest.mark.parametrize("name", ["Priority 1", "prio-1", "P1 - Critical", "Urgent (P1)", "P1紧急"])
def test_a_numbered_priority_needs_no_mapping_for_its_other_spellings(name):
    assert priority_of(name, "P1", "P2") == "P1"


@pytest.mark.parametrize("name", ["Severity 1", "1", "2 - High", "P10", "P1/P2", "P1.5", "P3", "App 1"])
def test_another_scale_or_an_unclear_name_stays_unmapped(name):
    assert priority_of(name, "P1", "P2") is None


def test_other_spellings_follow_the_mapping_unless_it_disagrees_with_itself():
    assert priority_of("Sev1", "Severity 1") == "Severity 1"
    assert priority_of("Priority 1", "Severity 1", P1="Severity 1") == "Severity 1"
    assert priority_of("Priority 1", "P1 day", "P1 night") is None
