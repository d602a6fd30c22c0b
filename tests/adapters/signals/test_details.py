import pytest

from adapters.signals.reader import SignalReader
from domain.signals import Party

reader = SignalReader()


def read(text, party=Party.CUSTOMER):
    return reader.read(text, party)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "We ask for this by 3 June:\n\n1. A repair\n2) An explanation within 2 days\n- A visit",
            [("fix", "by 3 June"), ("explanation", "within 2 days"), ("other", "by 3 June")],
        ),
        ("我们要求：1、三天内修好；2、赔偿损失。", [("fix", "三天内"), ("compensation", None)]),
        ("请在本周五前退款。", [("refund", "本周五前")]),
        ("You clowns. Replace it by Friday.", [("replacement", "by Friday")]),
        ("I need a real fix and fair compensation.", [("fix", None), ("compensation", None)]),
        ("I don't want a refund, I want it repaired.", [("fix", None)]),
        ("We tried these:\n1. A repair\n2. A replacement", []),
        ("Please find the logs attached.", []),
    ],
)
def test_demands_have_a_kind_and_a_deadline_as_worded(text, expected):
    assert [(demand.kind, demand.deadline) for demand in read(text).demands] == expected


def test_staff_make_no_demands():
    assert read("Please fix it by Friday.", Party.SUPPORT).demands == ()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Our annual contract is worth $42,500.50.", [("contract_value", "42500.50", "USD")]),
        ("We have a budget of RMB 1.5 million.", [("budget", "1500000", "CNY")]),
        ("预算大约三百五十万元。", [("budget", "3500000", "CNY")]),
        ("停产损失了20多万，要求赔偿¥5000。", [("loss", "200000", "CNY"), ("compensation", "5000", "CNY")]),
        ("The outage cost us €30k of our budget.", [("loss", "30000", "EUR")]),
        ("Our budget is gone, we lost 80k.", [("loss", "80000", None)]),
        ("Refund 1.250,75 EUR.", [("compensation", "1250.75", "EUR")]),
        ("I paid $15 for it.", [("other", "15", "USD")]),
        ("We lost 20,000 records and 5k users on 2026-03-04.", []),
        ("We lost 3,000 customer files.", []),
        ("我有两块电池。", []),
        ("I have 3 points to make.", []),
    ],
)
def test_amounts_have_a_kind_and_a_unit(text, expected):
    assert [(a.kind, str(a.amount), a.unit) for a in read(text).amounts] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We bought both units from Harbor Supply last May.", ["Harbor Supply"]),
        ("I ordered it through a reseller called Quillon.", ["Quillon"]),
        ("S/N: 77-1 | Purchased via: GearBarn Outlet Mfg: 01/2024", ["GearBarn Outlet"]),
        ("Purchasedvia:GearBarnOutletMfg:01/2024", ["GearBarnOutlet"]),
        ("Sold by: Harbor Supply Colour: red", ["Harbor Supply"]),
        ("RESELLER:\nQuillon\nMade in Peru", ["Quillon"]),
        ("我们是从恒远数码商城买的。", ["恒远数码商城"]),
        ("I bought it from Maria Lopez.", []),
        ("I bought it from Richard Smith.", []),
        ("I bought it from Ian McDonald.", []),
        ("We ordered it on Monday.", []),
        ("We never bought anything from Harbor Supply.", []),
    ],
)
def test_a_channel_is_a_sellers_name_only(text, expected):
    assert [mention.channel for mention in read(text, None).channels] == expected


@pytest.mark.parametrize("spelling", ["KM-40", "km40", "Km 40", "ＫＭ－４０", "KM–40", "设备KM40坏了"])
def test_a_known_product_is_found_in_any_spelling(spelling):
    assert reader.topics(spelling, ["KM-40", "KM-4"]).products == ("KM-40",)


def test_identifiers_are_not_products():
    text = "TK-104, INC0012, ticket AB-77, S/N KM40-2024-1187, #ZZ-2026-01, v2.10, P1, +1 555-0100: LQ-90"
    assert reader.topics(text, ["KM-40"]).products == ("LQ-90",)


@pytest.mark.parametrize(
    ("one", "other", "fault"),
    [
        ("keeps restarting", "设备反复重启", "reboot"),
        ("shows e217", "error code E-217", "E-217"),
        ("won't turn on", "无法开机", "no_power"),
        ("Wi-Fi drops", "disconnects hourly", "connection_loss"),
    ],
)
def test_one_fault_in_other_words_has_one_code(one, other, fault):
    assert reader.topics(one).faults == reader.topics(other).faults == (fault,)


def test_a_denied_symptom_is_not_a_fault():
    assert reader.topics("No overheating, but it crashes").faults == ("crash",)


def test_an_unknown_fault_is_a_digest_without_product_or_words():
    (fault,) = reader.topics("KM-40: Lid wobbles for Ines").faults
    assert reader.topics("the lid wobbles for ines (LQ-90)").faults == (fault,)
    assert reader.topics("KM-40 door wobbles").faults != (fault,)
    assert int(fault.removeprefix("text:"), 16)
    assert reader.topics("KM-40").faults == ()


@pytest.mark.parametrize(
    ("text", "products", "faults"),
    [
        ("KM-40 F-17", ["KM-40"], ["F-17"]),
        ("F17 on LQ-90", ["LQ-90"], ["F-17"]),
        ("LQ-90 reboot + FC-7731", ["LQ-90"], ["FC-7731", "reboot"]),
        ("KM-40 and LQ-90 overheat", ["KM-40", "LQ-90"], ["overheating"]),
        ("LQ-90 LQ-91 overheat", ["LQ-90", "LQ-91"], ["overheating"]),
        ("AquaPure 300 leaks", ["AquaPure 300"], ["leak"]),
        ("McKay 12 and YouTube 3 times: it leaks", [], ["leak"]),
    ],
)
def test_a_ticket_tells_its_product_from_its_error_code(text, products, faults):
    topics = reader.topics(text, ["KM-40"])
    assert (list(topics.products), list(topics.faults)) == (products, faults)


def test_an_unknown_fault_has_one_digest_whatever_its_endings():
    assert reader.topics("KM-40 compressor stops overnight") == reader.topics(
        "Compressor stopped on KM-40 again"
    )


@pytest.mark.parametrize(
    ("text", "is_budget"),
    [
        ("Initial estimate is 3 million yuan.", True),
        ("We are thinking of around 700,000 yuan.", True),
        ("Finance has signed off on $45,000.", True),
        ("We estimate an additional 900,000 yuan per year.", True),
        ("初步估计60万元左右。", True),
        ("We estimate the loss at $45,000.", False),
        ("We currently pay $80,000.", False),
    ],
)
def test_a_planned_sum_is_a_budget_without_the_word(text, is_budget):
    assert [amount.kind == "budget" for amount in read(text).amounts] == [is_budget]
