from domain.sla.timers import timers_for
from tests.domain.sla.given import OFFICE, at, contract, target, ticket

LADDER = [{"to": "lead"}, {"after": "2h", "to": "director"}, {"to": "duty", "priority": "P1"}]


def timers(one, as_of="09:00", **terms):
    return timers_for(one, [contract(**terms)], at(as_of))


def test_warning_then_breach_then_each_rung():
    assert [(timer.kind, timer.at, timer.to) for timer in timers(ticket(), ladder=LADDER)] == [
        ("warning", at("09:45"), None),
        ("breach", at("10:00"), None),
        ("escalation", at("10:00"), "lead"),
        ("escalation", at("12:00"), "director"),
    ]


def test_answer_or_open_pause_leaves_no_timer():
    assert timers(ticket(responded_at=at("09:10")), "09:20") == []
    assert timers(ticket(pauses=[(at("09:10"), None)]), "09:20") == []


def test_pause_moves_a_timer_but_keeps_its_key():
    before, after = timers(ticket()), timers(ticket(pauses=[(at("09:10"), at("09:40"))]), "09:40")
    assert [timer.key for timer in before] == [timer.key for timer in after]
    assert after[-1].at == at("10:30")


def test_target_used_up_at_closing_is_breached_when_the_desk_next_opens():
    found = timers(ticket(opened_at=at("16:00")), "16:00", targets=[target(calendar=OFFICE)])
    assert found[-1].at == at("2026-05-05T09:00Z")


def test_target_that_is_not_binding_does_not_escalate():
    found = timers(ticket(), targets=[target(binding=False)], ladder=LADDER)
    assert [(timer.kind, timer.binding) for timer in found] == [("warning", False), ("breach", False)]


def test_each_wait_for_an_update_warns_anew():
    one = timers(ticket(updates=[at("09:10")]), "09:10", targets=[target(metric="update")])
    two = timers(ticket(updates=[at("09:10"), at("10:00")]), "10:00", targets=[target(metric="update")])
    assert one[0].key != two[0].key
    assert (two[1].key, two[1].at) == (one[1].key, at("11:00"))
