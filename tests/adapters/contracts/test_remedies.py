import pytest

from adapters.contracts.extract import propose_terms

TARGETS = "1. Targets\nP1 response 1 hour, resolution 4 hours.\n2. Remedies\n"


def stated(part):
    return part and part.model_dump(mode="json", exclude_defaults=True, exclude={"page", "quote", "clause"})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "If we miss a response time, you will receive 0.25% of the annual fee for each breach.",
            [("response", None, "0.25", "year")],
        ),
        ("Credit for a P1 response breach: 2% of the monthly fee.", [("response", "P1", "2", "month")]),
        (
            "Each late response earns a credit of one half of one percent of the annual fee.",
            [("response", None, "0.5", "year")],
        ),
        (
            "Each late response earns a credit of one quarter of one percent of the annual fee.",
            [("response", None, "0.25", "year")],
        ),
        (
            "Each late response earns 1% of the monthly fee as a credit; resolution earns no credit.",
            [("response", None, "1", "month")],
        ),
        (
            'A credit of 3% of the annual fee is due for each Failure.\n"Failure" means a late response.',
            [("response", None, "3", "year")],
        ),
        (
            "Each missed target earns a credit of 2% of the annual fee.",
            [("response", None, "2", "year"), ("resolution", None, "2", "year")],
        ),
        (
            "| Priority | Credit per late response (% of monthly fee) |\n|-|-|\n| P1 | 2% |",
            [("response", "P1", "2", "month")],
        ),
        ("A credit of 5% of the monthly fee is due for each hour by which a response is late.", []),
        ("The second breach, and each one after it, earns a credit of 2% of the annual fee.", []),
        ("The credit for each breach is 1% of the annual fee, but no more than $500 per breach.", []),
        (
            "Each late response earns a credit of 5% of one-twelfth of the annual fee.",
            [("response", None, "5", "month")],
        ),
        ("For example, each late response might earn a credit of 9% of the annual fee.", []),
        ("Credits for any breach shall not exceed 8% of the annual fee.", []),
        ("For each late payment the Customer shall pay a penalty of 1% of the annual fee.", []),
    ],
)
def test_only_a_plain_rate_for_each_breach_is_a_credit(text, expected):
    credits = propose_terms([TARGETS + text]).credits
    assert [
        (each.metric, each.priority, str(each.percent_per_breach), each.fee) for each in credits
    ] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Credits in a contract year will not exceed fifteen percent of the annual fee.",
            {"percent": "15", "fee": "year", "period": "year"},
        ),
        (
            "Credits in any month are capped at 2% of the annual fee.",
            {"percent": "2", "fee": "year", "period": "month"},
        ),
        ("Credits are the sole remedy. Prices may increase by up to 4% of the annual fee.", None),
        ("Credits are the sole remedy. Total liability shall not exceed 50% of the annual fee.", None),
        ("Credits are capped at the lesser of $500 and 5% of the annual fee.", None),
        (
            "Credits are not cumulative beyond 50% of the monthly fee.",
            {"percent": "50", "fee": "month", "period": "month"},
        ),
        (
            "Credits are capped at 30% of the monthly fee, and never exceed the order's price in any year.",
            {"percent": "30", "fee": "month", "period": "month"},
        ),
        ("Credits are capped at 30% of the affected seats.", None),
        (
            "Credits in a month shall not exceed 40% of 1/12 of the annual fee.",
            {"percent": "40", "fee": "month", "period": "month"},
        ),
        ("We will not pay cash, and a credit is issued only if it is greater than $2.", None),
        (
            "Credits do not accumulate beyond 70% of the monthly fee.",
            {"percent": "70", "fee": "month", "period": "month"},
        ),
        ("For terms shorter than one year, credits are capped at 5% of the fees.", None),
    ],
)
def test_only_a_limit_on_credits_is_the_cap(text, expected):
    assert stated(propose_terms([text]).cap) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A claim that is not made within sixty days of the breach is waived.", {"days": 60}),
        ("To get a credit, send a claim within ten (10) business days.", {"days": 10, "business_days": True}),
        ("Credits must be claimed within 2 weeks of the monthly report.", {"days": 14, "after": "other"}),
        ("Credits must be claimed within 48 hours of the outage.", {"days": 2}),
        ("Claim a credit within 9 days after the expiry of the cycle.", {"days": 9, "after": "month_end"}),
        ("Credits must be claimed within 9 days of the audit.", {"days": 9, "after": "other"}),
        ("For a credit, log a ticket within 1 day. Claim the credit within 9 days.", {"days": 9}),
        ("Provider shall issue credits within 30 days of Customer's request.", None),
        ("Provider will review each credit claim within 20 days.", None),
        ("Warranty claims must be made within 90 days of delivery.", None),
        (
            "You must claim a credit within 30 days after the billing cycle.",
            {"days": 30, "after": "month_end"},
        ),
        ("Request a refund within 30 days under our money-back guarantee.", None),
        ("## Claiming a credit\n- Send it within 20 days.", {"days": 20}),
        ("We send the credit within 20 days.", None),
    ],
)
def test_only_the_customers_deadline_is_the_claim_window(text, expected):
    assert stated(propose_terms([text]).claim_window) == expected


@pytest.mark.parametrize(
    ("text", "channels"),
    [
        (
            "Units from unauthorised resellers are excluded. Approved sellers: Elm Direct and Oak IT.",
            ("Elm Direct", "Oak IT"),
        ),
        (
            "This SLA applies only to units bought directly from Elm Direct or an Elm Partner.",
            ("Elm Direct", "Elm Partner"),
        ),
        (
            "Grey market units are excluded. The authorized dealers are:\n- Elm Direct\n- Oak IT\nEnd",
            ("Elm Direct", "Oak IT"),
        ),
        ("Grey market units are excluded. Authorized dealers are those listed in Appendix A.", ()),
    ],
)
def test_authorised_channels_are_taken_only_where_they_are_named(text, channels):
    (exclusion,) = propose_terms([text]).exclusions
    assert (exclusion.id, exclusion.authorized_channels) == ("non_authorized_channel", channels)


def test_a_channel_that_is_expressly_covered_is_no_exclusion():
    assert not propose_terms(["Units from unauthorized resellers are not excluded."]).exclusions


def test_each_cap_of_a_sentence_is_read():
    text = "Credits per month are capped at 20% of the monthly fee, and per year at 10% of the annual fee."
    proposal = propose_terms([TARGETS + text])
    caps = [(cap.percent, cap.period) for cap in (proposal.cap, *proposal.other_caps)]
    assert (caps, proposal.unread) == ([(20, "month"), (10, "year")], ())
