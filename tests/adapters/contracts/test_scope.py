"""Every kind of term goes to the plan, product or service that it is for, and to no other."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.contracts.extract import propose_terms
from adapters.contracts.levels import MAX_SCOPES
from application.readers.ports import UnreadableFile
from tests.adapters.contracts.citations import listed

SCALE = "| Uptime | Credit |\n|-|-|\n| Below 99% | 10% |\n| Below 95% | 30% |\n"
OTHER_SCALE = SCALE.replace("30%", "60%")
REPLIES = "\n## Support\n| Plan | Reply |\n|-|-|\n| Silver | 9 hours |\n| Gold | 2 hours |\n"


def uptimes(proposal):
    promises = {None: proposal.uptime} | {plan.name: plan.uptime for plan in proposal.plans}
    return {name: str(each.percent) for name, each in promises.items() if each}


@pytest.mark.parametrize(
    "text",
    [
        "| Service | Uptime |\n|-|-|\n| Search | 99.9% |\n| Billing | 99.5% |",
        "| | Search | Billing |\n|-|-|-|\n| Uptime target | at least 99.9% | 99.5% (about 4 hours) |",
        "## Uptime\n- Search: 99.9%\n- Billing: 99.5%",
        "- Search availability: 99.9%\n- Billing availability: 99.5%",
        "## Search\nWe guarantee 99.9% uptime.\n## Billing\nWe guarantee 99.5% uptime.",
        "We promise:\n\n- Search\n  - Uptime: 99.9%\n- Billing\n  - Uptime: 99.5%",
        "We guarantee 99.9% uptime on the Search plan and 99.5% on the Billing plan.",
        "| Plan | Service level |\n|-|-|\n| Search | 99.9% SLA |\n| Billing | 99.5% SLA |",
    ],
)
def test_uptime_is_told_apart_in_any_layout(text):
    proposal = propose_terms([text])
    assert (uptimes(proposal), proposal.unread) == ({"Search": "99.9", "Billing": "99.5"}, ())


@given(st.permutations(["Gold", "Orchard", "Silver"]), st.sampled_from(["{}", "{} Support", "{} plan"]))
def test_each_section_keeps_all_of_its_own_terms(names, heading):
    text = "# Terms\n" + "".join(
        f"## {heading.format(name)}\n- Uptime: 99.{n}%\n- P1 response: {n} hours\n\n"
        f"{SCALE.replace('30%', f'{n}5%')}\nCredits are capped at {n}9% of the monthly fee.\n"
        for n, name in enumerate(names, 2)
    )
    terms = propose_terms([text]).terms_file().terms
    for n, name in enumerate(names, 2):
        own = terms.on_plan(name)
        (target,), (credit,), (cap,) = own.targets, own.credits, own.caps
        assert (str(own.uptime.percent), target.within) == (f"99.{n}", f"{n}h")
        assert (credit.tiers[1].percent, cap.percent) == (n * 10 + 5, n * 10 + 9)
    assert not terms.on_plan(None).targets


def test_services_with_one_promise_are_no_plans():
    assert uptimes(propose_terms(["## Uptime\n- Search: 99.9%\n- Billing: 99.9%"])) == {None: "99.9"}


@pytest.mark.parametrize(
    "limit",
    [
        "# Terms\n## Gold Hosting Promise\n### Uptime\nWe guarantee 99.5% uptime.\n### Credits\n",
        "Gold customers get a 99.5% uptime guarantee. We maintain 99.5% uptime each month.\n## Credits\n",
        "The uptime guarantee applies to the Gold plan.\n\nWe guarantee 99.5% uptime.\n## Credits\n",
    ],
)
def test_one_plans_promise_and_credit_reach_no_other_plan(limit):
    proposal = propose_terms([limit + SCALE + REPLIES])
    assert (uptimes(proposal), [each.plan for each in proposal.credits]) == ({"Gold": "99.5"}, ["Gold"])


def test_a_plan_with_no_against_its_credits_gets_none():
    table = "| | Lite | Max |\n|-|-|-|\n| Uptime | 99% | 99.5% |\n| Credits | No | Yes |\n\n## Credits\n"
    assert [each.plan for each in propose_terms([table + SCALE]).credits] == ["Max"]


@pytest.mark.parametrize(
    "scales",
    [
        f"### Disk and Tape\n{SCALE}### Mail\n{OTHER_SCALE}",
        "| Achieved | 99.9% | 99% |\n|-|-|-|\n| Below 99% | 10% | 10% |\n| Below 95% | 30% | 60% |",
    ],
)
def test_a_scale_finds_its_services_by_their_names_or_their_promise(scales):
    promises = "## Uptime\n- Disk (SSD): 99.9%\n- Tape: 99.9%\n- Mail: 99%\n## Credits\n"
    found = {each.plan: each.tiers[1].percent for each in propose_terms([promises + scales]).credits}
    assert found == {"Disk (SSD)": 30, "Tape": 30, "Mail": 60}


def test_a_neighbour_that_was_not_read_still_keeps_a_term_from_the_rest():
    odd = OTHER_SCALE.replace("60%", "5% for each further hour")
    proposal = propose_terms([f"# Credits\n## Disk\n{SCALE}## Tape\n{odd}"])
    assert [each.plan for each in proposal.credits] == ["Disk"]
    assert "each further hour" in listed(proposal)


def test_a_cap_in_a_cell_is_its_plans():
    text = (
        "| Plan | Maximum credit |\n|-|-|\n| Lite | 5% of the monthly fee |\n| Max | 40% of the monthly fee |"
    )
    proposal = propose_terms([text])
    assert [(each.plan, each.percent) for each in (proposal.cap, *proposal.other_caps)] == [
        ("Lite", 5),
        ("Max", 40),
    ]


def test_a_plans_quarter_is_kept_or_listed():
    text = "The Gold plan has a guarantee of 99.5% uptime in each quarter.\n"
    assert propose_terms([text]).terms_file().terms.on_plan("Gold").uptime.period == "quarter"
    terms = propose_terms([text + REPLIES]).terms_file().terms
    assert (terms.on_plan("Gold").uptime, [each.quote for each in terms.unread]) == (None, [text.strip()])


@pytest.mark.parametrize(
    "text",
    [
        "We guarantee 99.9% uptime each week.",
        "| Month | Uptime |\n|-|-|\n| March 2027 | 99.7% |",
        "We guarantee up to 99.99% uptime.",
        "We guarantee 99.9% uptime if you run two replicas.",
        "We guarantee 99.9% uptime on every plan except Free.",
        "| Item | Target |\n|-|-|\n| Uptime | 99.9% with two replicas |",
        "We guarantee 99.9% uptime. We guarantee 99.5% uptime.",
        "## Third-party dependencies\n- Uptime: 99.99%",
        "Uptime: ~99.9%",
    ],
)
def test_a_promise_that_something_qualifies_is_listed(text):
    proposal = propose_terms([text])
    assert not uptimes(proposal)
    assert text.splitlines()[-1].split(". ")[-1] in listed(proposal)


@pytest.mark.parametrize(
    "text", ["We do not guarantee 100% uptime.", "We rent from a firm which guarantees 99.99% availability."]
)
def test_what_is_no_promise_is_neither_read_nor_listed(text):
    proposal = propose_terms([text])
    assert (uptimes(proposal), proposal.unread) == ({}, ())


def test_more_plans_than_anyone_sells_are_refused():
    rows = "".join(f"| Shop {n} | 99.{n % 9}% |\n" for n in range(MAX_SCOPES + 1))
    with pytest.raises(UnreadableFile, match="over 200 plans"):
        propose_terms(["| Service | Uptime |\n" + rows])


def test_tables_that_only_a_tag_parts_keep_their_own_headings():
    meanings = "| Priority | Meaning |\n|-|-|\n| P1 | Nothing works |\n"
    times = "| Priority | Reply | Resolution |\n|-|-|-|\n| P1 | 2 hours | 9 hours |\n"
    proposal = propose_terms(
        [f"<Fold>\n{meanings}</Fold>\n<Fold>\n{times}</Fold>\n".replace("\n|", "\n    |")]
    )
    assert [(one.metric, one.within) for one in proposal.targets] == [
        ("response", "2h"),
        ("resolution", "9h"),
    ]


def test_the_time_for_an_escalation_is_listed_and_is_no_target():
    proposal = propose_terms(["P1 tickets may be escalated by mail, with a reply within 20 minutes."])
    assert proposal.targets == ()
    assert "20 minutes" in listed(proposal)


def test_a_promise_binds_although_its_scale_was_not_read():
    scale = "| Uptime | Credit |\n|-|-|\n| Below 99% | 2 points |\n| Below 95% | 6 points |\n"
    proposal = propose_terms(
        [f"We will use reasonable efforts to maintain a monthly uptime of 99.5%.\n\n{scale}"]
    )
    assert (proposal.credits, proposal.uptime.binding) == ((), True)


@pytest.mark.parametrize(
    "text",
    ["| Plan | Uptime |\n| Gold | 99.9% |\n| Silver | 99% |", "## Uptime\n- Search: 99.9%\n- Billing: 99%"],
)
def test_a_promise_beside_those_of_all_plans_is_for_no_one(text):
    proposal = propose_terms([f"We guarantee 99.95% uptime.\n\n{text}"])
    assert sorted(uptimes(proposal).values()) == ["99", "99.9"]
    assert listed(proposal) == "We guarantee 99.95% uptime."


def test_figures_whose_captions_may_be_above_or_below_are_listed():
    proposal = propose_terms(["## Uptime\n\n99.5%\n\nSilver\n\n99.9%\n\nGold"])
    assert (uptimes(proposal), listed(proposal)) == ({}, "99.5%\n99.9%")


def test_a_heading_elsewhere_adds_no_plan_to_those_listed():
    text = "## Uptime\n- Gold plan: 99.9%\n- Silver plan: 99%\n## Card payments\n- 99.99% uptime"
    proposal = propose_terms([text])
    assert uptimes(proposal) == {"Gold": "99.9", "Silver": "99"}
    assert "99.99%" in listed(proposal)


@pytest.mark.parametrize(
    "words",
    [
        "We give basic customer support by our standard support line, and guarantee 99.5% uptime.",
        "We guarantee 99.5% uptime. Credits apply only to the Zone Resource, or Service tier.",
        "We will keep our regional and central servers available 99.5% of the time.",
    ],
)
def test_an_ordinary_word_is_no_plan(words):
    proposal = propose_terms([f"{words}\n\n{SCALE}"])
    assert (uptimes(proposal), [each.plan for each in proposal.credits]) == ({None: "99.5"}, [None])


def test_some_of_a_plans_customers_are_not_the_plan():
    text = "We guarantee 99.5% uptime on the Gold plan (and to certain Silver plan customers)."
    assert uptimes(propose_terms([text])) == {"Gold": "99.5"}


def test_a_heading_may_call_its_name_a_plan():
    text = "## Plan: Standard\n- Response time: 9 hours\n## Plan: Orchard care\n- Response time: 2 hours"
    plans = {plan.name: plan.targets[0].within for plan in propose_terms([text]).plans}
    assert plans == {"Standard": "9h", "Orchard care": "2h"}


def test_a_scale_that_names_its_promise_goes_to_the_plans_that_have_it():
    promises = "| Hosting | Uptime |\n|-|-|\n| Shared | 99.0% |\n| Private | 99.9% |\n\n"
    scales = f"For sites with a 99.0% uptime target:\n\n{SCALE}\nFor sites with a 99.9% uptime target:\n\n"
    proposal = propose_terms([promises + scales + OTHER_SCALE])
    assert {each.plan: each.tiers[1].percent for each in proposal.credits} == {"Shared": 30, "Private": 60}


def test_a_credit_in_a_row_is_for_the_rows_priority():
    text = "| Ref | Level | Credit |\n|-|-|-|\n| L3 | Resolution of P1 tickets | £70 for each late ticket |"
    assert [(each.metric, each.priority) for each in propose_terms([text]).credits] == [("resolution", "P1")]


def test_a_promise_with_a_word_in_brackets_is_not_for_everyone():
    proposal = propose_terms(["## 99.5% uptime target\n\n- Availability target: 99.5% monthly (private)"])
    assert (uptimes(proposal), "(private)" in listed(proposal)) == ({}, True)


def test_a_site_generators_attributes_are_no_part_of_a_name():
    text = '| Priority | Gold {: tab="a"} | Silver {#b} |\n|-|-|-|\n| P1 | 1 hour | 4 hours |'
    assert [plan.name for plan in propose_terms([f"## Response times\n\n{text}"]).plans] == ["Gold", "Silver"]
