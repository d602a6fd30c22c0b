"""Targets and hours in the layouts that contracts use. What is in doubt is listed, and is no term."""

import pytest

from adapters.contracts.extract import propose_terms

HOURS = "\n\n## Hours\nBusiness hours are Monday to Friday, 9am to 5pm."
SCALE = "\n\n| Monthly uptime | Credit |\n|-|-|\n| Below 99.5% | 10% of the monthly fee |"
WEEKDAYS = "mon tue wed thu fri"


def targets(proposal):
    """Like "Gold response P1 2h", with "*" for business time."""
    groups = [("", proposal.targets), *((plan.name, plan.targets) for plan in proposal.plans)]
    return "; ".join(
        " ".join(filter(None, [plan, each.metric, each.priority, each.within + "*" * bool(each.calendar)]))
        for plan, found in groups
        for each in found
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "| Category | Reply |\n| Tills down | 1 hour |\n| Anything else | 2 days |",
            "response Tills down 1h; response 2 days",
        ),
        (
            "| Level | Response |\n| Standard | 9 hours |\n| Premium | 3 hours |",
            "Standard response 9h; Premium response 3h",
        ),
        (
            "| | Basic | Gold |\n| Response | | |\n| P1 | 2h | 1h |\n| Resolution | | |\n| P1 | 9h | 5h |",
            "Basic response P1 2h; Basic resolution P1 9h; Gold response P1 1h; Gold resolution P1 5h",
        ),
        ("| Priority | Acknowledge | Respond |\n| P1 | 10 min | 1 hour |", "response P1 1h"),
        ("| Meaning | Example | Priority | Response |\n| Down | No login | P1 | 1 hour |", "response P1 1h"),
        ("| Priority | Effort | Response |\n| P2 | In office hours | 4 hours |", "response P2 4h*"),
        ("| Item | Target |\n| API response | 2 minutes |\n| P2 ack | 5 hours |", "response P2 5h"),
        (
            "| Plan | Response |\n| Gold | 2 hours for P1; 9 hours for all others |",
            "Gold response P1 2h; Gold response 9h",
        ),
        ("| Plan | Resolution |\n| Gold | 3 days for urgent |", "Gold resolution Urgent 3 days"),
        (
            "## Response times\n- Standard: 30 hours\n- Pro: 6 hours",
            "Standard response 30h; Pro response 6h",
        ),
        (
            "## Response times\n### Gold\n- High: 1 hour\n### Silver\n- High: 5 hours",
            "Gold response High 1h; Silver response High 5h",
        ),
        ("## Support\n### Orchard Plan\n- 6-hour response time", "Orchard response 6h"),
        ("- Urgent: reply in 1 hour\n- Sales: reply in 3 days", "response Urgent 1h"),
        (
            "## P1\n- Gold: reply in 1 hour\n- Basic: reply in 3 hours",
            "Gold response P1 1h; Basic response P1 3h",
        ),
        ("## Support\nWe reply within 12 hours.", "response 12h"),
        ("P1 reply: 1 hour.\n\nThese times apply to the Gold plan only.", "Gold response P1 1h"),
        ("## Support\n| First reply | 3 hours |\n| Seats | 12 |", "response 3h"),
        ("| Tier | Reply |\n| Tier 1 (Urgent) | 1 hour |", "response Urgent 1h"),
        (
            "| Plan | Severity | Reply |\n| Mission Critical | P1 | 1 hour |",
            "Mission Critical response P1 1h",
        ),
        ("## P2\nDefinition: Minor\nReply: 4 hours\nHours: business hours", "response P2 4h*"),
        (
            "Basic Support\n- P1 reply: 9 hours\n\nPriority Support ($90 a month)\n- P2 reply: 2 hours",
            "Basic response P1 9h; Priority response P2 2h",
        ),
        ("## Fire drills\n- Response time: 5 minutes", ""),
        ("## Support\nWe reply within 12 hours, usually sooner.", "response 12h"),
        ("| Priority | Response |\n| P1 | 1 hour (Gold only) |", "Gold response P1 1h"),
        ("## P2\n| Reply | Fix |\n|-|-|\n| 3 hours | 9 hours |", "response P2 3h; resolution P2 9h"),
        ("## Reply times (office hours)\n- High: 3 hours", "response High 3h*"),
        ("For P1 and P2 faults we will:\n- post updates every 2 hours", "update P1 2h; update P2 2h"),
        ("Silver and Gold plans:\n- Reply: 5 hours", "Silver response 5h; Gold response 5h"),
        (
            "| Priority | Standard reply | Gold reply |\n| P1 | 5 hours | 1 hour |",
            "Standard response P1 5h; Gold response P1 1h",
        ),
        (
            "Urgent faults get a reply in 1 hour. Gold customers get a reply in 6 hours.",
            "response Urgent 1h; Gold response 6h",
        ),
        ("## Response times\n- Billing questions: 3 days", "response Billing questions 3 days"),
        (
            "- P1: we reply in 1 hour. It is fixed (or made no worse than a P2 would be) within 2 days.",
            "response P1 1h; resolution P1 2 days",
        ),
        ("| Priority | Response |\n| P2-P4 | 9 hours |", "response P2 9h; response P3 9h; response P4 9h"),
        (
            "## Response times\n- Critical: 1 hour\n- Non-critical: 9 hours",
            "response Critical 1h; response Non-critical 9h",
        ),
        (
            "| Plan | Response |\n| Gold | 1 hour (critical), 9 hours (low) |",
            "Gold response Critical 1h; Gold response Low 9h",
        ),
        ("P1: initial contact within 2 hours.", "response P1 2h"),
        ("## P1\nWe update the status page every 30 minutes.", ""),
        ("- Low: minor issues get a reply in 9 hours", "response Low 9h"),
        (
            "HIGH\n\nMajor feature broken\n\nResponse: 2 hours\n\nLOW\n\nCosmetic flaw\n\nResponse: 9 hours",
            "response High 2h; response Low 9h",
        ),
        (
            "P1\n\nResponse\n\n1 hour\n\nP2 - Some tills are slow for many users\n\nResponse\n\n5 hours",
            "response P1 1h; response P2 5h",
        ),
        (
            "Urgent\n\nResponse time\n\n1 hour\n\nResolution time\n\n6 hours",
            "response Urgent 1h; resolution Urgent 6h",
        ),
        ("| Plans | Response |\n| P1 | 1 hour |\n| P2 | 5 hours |", "response P1 1h; response P2 5h"),
        (
            "| Plan | Response |\n| Gold | 5 hours |\n| Gold+ | 1 hour |",
            "Gold response 5h; Gold+ response 1h",
        ),
        (
            "# Support\n## Standard\n- Response time: 9 hours\n## Premium\n- Response time: 1 hour",
            "Standard response 9h; Premium response 1h",
        ),
        (
            "| Plan | Uptime |\n| Studio Pro | 99.9% |\n| Lite | 99% |\n\nPro users get a reply in 2 hours.",
            "Studio Pro response 2h",
        ),
        ("| Priority | Priority Definition | Response |\n| P1 | Tills are down | 1 hour |", "response P1 1h"),
        ("Response times:\n\ni. High: 1 hour\nii. Low: 9 hours", "response High 1h; response Low 9h"),
        ("## P1\nResponse Time1 hour\n\nResolution:6 hours", "response P1 1h; resolution P1 6h"),
        ("## Response times\n- High => 1 hour", "response High 1h"),
        ("Response targets, measured within those hours:\n- High: 2 hours", "response High 2h*"),
    ],
)
def test_a_layout_gives_its_targets(text, expected):
    assert targets(propose_terms([text])) == expected


@pytest.mark.parametrize(
    "text",
    [
        "| Priority | Response |\n| P1 | 1 hour if reported by phone |",
        "| Priority | Response |\n| P1 | 1 hour (northern sites only) |",
        "| Priority | Response |\n| P1 | 1 hour for tills in Wales |",
        "| Priority | Response |\n| P1 | 1 business hour, 24x7 |",
        "| Priority | Response | Coverage |\n| P1 | 1 hour | 24x5 or 8x5 |",
        "| Priority | Response after hours |\n| P1 | 6 hours |",
        "| Priority | Resolution |\n| P1 | 2 to 3 days |",
        "| Priority | Response |\n| P1 | 1 hour by phone |",
        "| Priority | Response |\n| P1 | 6 hours on Sunday |",
        "| Priority | Response |\n| P1 | 1 hour on average |",
        "| Priority | Triage | Fix |\n| P1 | 1 hour | - |",
        "## Support\nRequests for new tills are answered within 9 days.",
        "| Channel | Response |\n| Letter | 5 days |",
        "| Plan | Critical | High |\n| Gold | 1h | 4h |",
        "We respond to P1 tickets within 1 hour if they are phoned in.",
        "For P1 faults, work to fix it starts within 2 hours.",
        "P1 tickets get a reply by noon or within 2 hours.",
        "| Category | Reply |\n| Tills down | ASAP |\n| Anything else | 2 days |",
        "## Support\nWe post updates every 30 minutes.",
        "|P1|Reply|1 hour||P2|Resolution|4 hours||P3|Minor|9 hours|",
    ],
)
def test_a_time_in_doubt_is_listed_with_its_words(text):
    proposal = propose_terms([text + HOURS])
    assert not targets(proposal)
    assert any(text.splitlines()[-1] in each.quote for each in proposal.unread)


@pytest.mark.parametrize(
    ("text", "days", "hours"),
    [
        ("## Support (Mon-Fri)\nWe work Mon-Fri, 8am-4pm.", WEEKDAYS, ("08:00", "16:00")),
        ("Support hours: M-F 8am-4pm", WEEKDAYS, ("08:00", "16:00")),
        ("Support is open Mon–Fri, 8–4.", WEEKDAYS, ("08:00", "16:00")),
        ("Support hours: 8h30 - 16h00 on weekdays", WEEKDAYS, ("08:30", "16:00")),
        ("Support hours: 0800-1630, except weekends", WEEKDAYS, ("08:00", "16:30")),
        ("Support runs from 7am to noon, seven days a week.", f"{WEEKDAYS} sat sun", ("07:00", "12:00")),
        ("Office hours are 8 AM Pacific time to 4 PM Pacific time.", WEEKDAYS, ("08:00", "16:00")),
        (
            "Business hours are 8am to 4pm. A business day is Monday to Tuesday.",
            "mon tue",
            ("08:00", "16:00"),
        ),
        (
            "Support is open Mon-Fri 8am-4pm; mail sent outside those hours waits.",
            WEEKDAYS,
            ("08:00", "16:00"),
        ),
        ("Phone support: Mon-Sat 10am-2pm. Business hours: Mon-Fri 8am-4pm.", WEEKDAYS, ("08:00", "16:00")),
    ],
)
def test_hours_are_read_in_any_usual_spelling(text, days, hours):
    assert propose_terms([text]).business_hours.hours == dict.fromkeys(days.split(), (hours,))


@pytest.mark.parametrize(
    "text",
    [
        "Business hours are 8am to 4pm. We work Sunday to Thursday.",
        "Business hours are 8am-4pm ET and 8am-4pm CET, Monday to Friday.",
        "Phone support: Mon-Sat 10am-2pm.",
        "Support in Europe: Mon-Fri 8am-4pm CET. Support in America: Mon-Fri 8am-4pm ET.",
        "## Maintenance\n- Sundays 2am-4am, announced by support",
    ],
)
def test_hours_in_doubt_are_left_out(text):
    assert propose_terms([text]).business_hours is None


@pytest.mark.parametrize(
    ("limit", "plans"),
    [
        ("## Credits (Gold only)", ["Gold"]),
        ("Gold customers may claim a credit.", ["Gold"]),
        ("Credits are available to Silver and Gold customers.", ["Silver", "Gold"]),
    ],
)
def test_a_credit_is_kept_to_the_plans_that_earn_it(limit, plans):
    proposal = propose_terms([limit + SCALE])
    assert [credit.plan for credit in proposal.terms_file().terms.credits] == plans
    assert not proposal.unread


@pytest.mark.parametrize(
    "limit", ["Credits do not apply to the Free plan.", "## Credits (Pro and above only)"]
)
def test_an_open_ended_limit_to_plans_is_listed(limit):
    assert [each.quote for each in propose_terms([limit + SCALE]).unread] == [limit]


def test_a_plan_is_one_plan_under_two_names():
    text = "## Uptime\n- Gold: 99.9%\n- Silver: 99%\n\n| Priority | Gold Support |\n| P1 reply | 1h |"
    gold, silver = propose_terms([text]).plans
    assert (gold.name, len(gold.targets), str(gold.uptime.percent), silver.name) == (
        "Gold",
        1,
        "99.9",
        "Silver",
    )


def test_uptime_takes_the_period_of_its_definition():
    text = "We guarantee 99.5% uptime. Uptime is the share of a quarter in which the tills work."
    assert propose_terms([text]).uptime.period == "quarter"


def test_the_time_between_checks_is_no_shortest_outage():
    text = "We guarantee 99.5% uptime. An outage needs two failed probes at least 3 minutes apart."
    assert propose_terms([text]).shortest_outage is None


@pytest.mark.parametrize(
    "text",
    [
        "P1 response: 1 hour during business hours, 4 hours outside business hours.",
        "| Priority | Reply (office hours / out of hours) |\n| P1 | 1 hour / 4 hours |",
    ],
)
def test_the_time_in_business_hours_is_read_and_the_other_is_listed(text):
    proposal = propose_terms([text + HOURS])
    assert (targets(proposal), [each.quote for each in proposal.unread]) == ("response P1 1h*", [text])


@pytest.mark.parametrize(
    "text",
    [
        "| P1 | 1 hour |\n| P2 | 5 hours |\n\nP1 is handled 24/7. Response times count business hours.",
        "| P1 | 1 hour |\n| P2 | 5 hours |\n\n- P1: 24/7\n- P2: business hours",
        "| P1 | 1 hour, day or night |\n| P2 | 5 hours |\n\nWe provide support during business hours.",
        "| P1 | 1h (24x7) |\n| P2 | 5h |\n\nReferences to hours are to business hours, as stated below.",
        "| P1 | 1h (24x7) |\n| P2 | 5h |\n\nResponse times count business hours for standard support.",
    ],
)
def test_each_priority_runs_in_its_own_hours(text):
    proposal = propose_terms([f"| Priority | Response |\n{text}{HOURS}"])
    assert targets(proposal) == "response P1 1h; response P2 5h*"


@pytest.mark.parametrize(
    "text",
    [
        "| Priority | Response | Resolution | When |\n| P2 | 2 hours | 9 hours | Business hours |",
        "| Priority | Response | Resolution |\n| P2 | 2h | 9h |\n\nResponse times count business hours.",
    ],
)
def test_the_times_of_a_row_share_their_hours(text):
    assert targets(propose_terms([text + HOURS])) == "response P2 2h*; resolution P2 9h*"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Uptime is the percentage of continuous 5-minute periods in which the tills work.", "5m"),
        ("Downtime means an outage of at least 5 minutes, excluding scheduled maintenance.", "5m"),
        ("Downtime does not include planned restarts of less than 10 minutes.", None),
    ],
)
def test_the_shortest_outage_is_one_for_all_outages(text, expected):
    proposal = propose_terms([f"We guarantee 99.5% uptime. {text}"])
    assert (proposal.shortest_outage and proposal.shortest_outage.value) == expected
    assert expected or [each.quote for each in proposal.unread] == [text]
