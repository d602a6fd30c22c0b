import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.signals.reader import MAX_MARKS, SignalReader
from domain.model import storable
from domain.signals import Marks, Party

read = SignalReader().read


def kinds(text, party="customer"):
    return {signal.kind for signal in read(text, party and Party(party)).signals}


def cues(text, party):
    return {cue.kind for cue in read(text, Party(party)).cues}


@pytest.mark.parametrize(
    ("kind", "party", "text"),
    [
        ("sarcasm", "customer", "Fantastic work, the oven is broken again after one day."),
        ("sarcasm", "customer", "你们可真厉害，修了四次又坏了。"),
        ("churn_threat", "customer", "If the kiln is not repaired we will move to another supplier."),
        ("churn_threat", "customer", "再不解决我们就换供应商。"),
        ("legal_threat", "customer", "We are going to sue you over the ruined batch."),
        ("legal_threat", "customer", "不赔偿我们就向法院起诉。"),
        ("social_media", "customer", "I will post the photos on Reddit tomorrow."),
        ("social_media", "support", "客户昨晚在微博发了差评。"),
        ("social_media", "support", "On 9 May Odile posted an angry complaint about us on Reddit."),
        ("churn_threat", "support", "Odile is threatening to cancel the contract."),
        ("bug_confirmed", "product", "On 9 May we confirmed a firmware bug."),
        ("blame_shift", "engineering", "That is probably caused by the customer's firewall."),
        ("blame_shift", "engineering", "Most likely the hotel's Wi-Fi."),
        (
            "blame_shift",
            "engineering",
            "Should it happen again, the client's power supply might be the reason.",
        ),
        ("bug_confirmed", "engineering", "It is a firmware bug, not a hardware defect."),
        ("sarcasm", "customer", "感谢你们的优质服务，每次都说修好了，过两天又坏。"),
        ("blame_shift", "engineering", "应该是客户自己的网络问题。"),
        ("bug_confirmed", "product", "We confirmed a firmware bug in the valve driver."),
        ("bug_confirmed", "engineering", "已确认是固件的缺陷。"),
        ("sales_promise", "customer", "Your rep promised us a second dock for free."),
        ("sales_promise", "customer", "你们销售承诺过免费换新。"),
        ("sales_promise", "management", "Odile promised the client a free spare."),
        ("expansion_intent", "customer", "We want to buy 15 more scanners for the new depot."),
        ("expansion_intent", "sales", "客户计划增购二十台。"),
    ],
)
def test_each_kind_is_marked_in_both_languages(kind, party, text):
    assert kinds(text, party) == {kind}


@pytest.mark.parametrize(
    ("party", "text"),
    [
        pytest.param("customer", "We are not going to cancel the contract.", id="negated"),
        pytest.param("customer", "我们不会起诉的。", id="negated in Chinese"),
        pytest.param("customer", "Excellent, you fixed the crash within an hour.", id="sincere praise"),
        pytest.param(
            "customer", "We confirmed a firmware bug in the valve driver.", id="a customer on a bug"
        ),
        pytest.param("customer", "I posted a glowing review on Yelp.", id="a kind post"),
        pytest.param("support", "Fantastic work, the oven is broken again after one day.", id="staff irony"),
        pytest.param("engineering", "The pharmacy's power supply is fine.", id="cleared"),
        pytest.param("engineering", "The controller's power supply is probably unstable.", id="our part"),
        pytest.param("engineering", "Is it a firmware bug?", id="asked"),
        pytest.param("engineering", "It may be a firmware bug.", id="hedged"),
        pytest.param("engineering", "We no longer believe it is a software bug.", id="withdrawn"),
        pytest.param("engineering", "We confirmed a hardware defect in the hinge.", id="not software"),
        pytest.param("engineering", "I said it was their network, but I was wrong.", id="retracted"),
        pytest.param("engineering", "The repair is confirmed and the issue is resolved.", id="a fix"),
        pytest.param(None, "Either party may terminate this Agreement and go to court.", id="a contract"),
    ],
)
def test_a_signals_words_alone_are_no_signal(party, text):
    assert kinds(text, party) == set()


@pytest.mark.parametrize(
    "history",
    [
        "> {}",
        "On Mon, 2 Feb 2026, Ines wrote:\n{}",
        "On Mon, 2 Feb 2026 at 10:00, Ines Aldane\n<ines@example.com> wrote:\n{}",
        "-----Original Message-----\n{}",
        "From: Ines\nSent: Monday\n\n{}",
        "在 2026年2月2日，伊内斯 写道：\n{}",
    ],
)
def test_quoted_earlier_mail_is_not_the_authors(history):
    assert kinds("Noted.\n\n" + history.format("We are going to sue you.")) == set()


def test_an_answer_below_a_quotation_is_the_authors():
    assert kinds("On Monday, Ines wrote:\n> Any news?\n\nWe are going to sue you.") == {"legal_threat"}


def test_a_sentence_wrapped_over_lines_is_quoted_whole():
    text = "After everything that has happened this winter we have decided to cancel\nour contract."
    assert [signal.quote for signal in read(text, Party.CUSTOMER).signals] == [text]


@pytest.mark.parametrize(
    ("party", "text", "subject"),
    [
        (Party.SUPPORT, "Client left a bad review on Trustpilot.", "Trustpilot"),
        (Party.CUSTOMER, "我要发小红书曝光你们。", "Xiaohongshu"),
        (None, "um and the salesperson Odile promised we'd get a free replacement right", "replacement"),
        (Party.SALES, "I promised them a 10% discount.", "discount"),
        (Party.CUSTOMER, "Your rep promised the colour would match.", "other"),
    ],
)
def test_subject_comes_from_a_fixed_vocabulary(party, text, subject):
    assert [signal.subject for signal in read(text, party).signals] == [subject]


@pytest.mark.parametrize(
    ("party", "text", "expected"),
    [
        ("engineering", "This is not a software bug.", {"bug_denied"}),
        ("engineering", "The fault was fixed on Monday. If it comes back, tell me.", {"fix_claimed"}),
        ("engineering", "The fault has not been fixed.", set()),
        ("customer", "It crashed again.", {"recurrence"}),
        ("customer", "设备又坏了，我们要求赔偿。", {"recurrence", "complaint"}),
        ("customer", "This is not a complaint.", set()),
        ("legal", "The exclusion does not apply.", {"ruling_suggested"}),
        ("customer", "The exclusion does not apply.", set()),
    ],
)
def test_cues_depend_on_speaker_and_negation(party, text, expected):
    assert cues(text, party) == expected


def test_marks_of_one_kind_are_limited():
    marks = read("We are going to sue you. It crashed again. " * (MAX_MARKS + 10), Party.CUSTOMER)
    assert len(marks.cues) == len([s for s in marks.signals if s.kind == "legal_threat"]) == MAX_MARKS


PIECES = [
    "We will sue you",
    "I demand a refund by Friday",
    "我们损失了3万元",
    "Sold by: ",
    "Acme Store",
    "AB-12",
]
PIECES += [
    "$",
    "1",
    ",000",
    ".",
    "。",
    " ",
    "\n",
    "\r\n",
    "> ",
    "We need:\n1. ",
    "İ",
    "\x00",
    "\ud800",
    "万",
    "²",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=14), st.sampled_from([None, *Party]))
def test_any_text_gives_storable_marks_whose_quotes_are_spans_of_it(pieces, party):
    text = "".join(pieces)
    marks = read(text, party, ["AB-12", pieces[0] if pieces else ""])
    assert Marks.model_validate_json(marks.model_dump_json()) == marks
    for mark in (*marks.signals, *marks.cues, *marks.demands, *marks.amounts, *marks.channels):
        assert mark.quote
        assert mark.quote in storable(text)


def test_a_contract_read_as_a_document_says_nothing():
    text = """We shall repair it. Either party may give notice. Notices hereunder are in writing.
The exclusion does not apply to outages. We may take legal action. Faults must be fixed within 2 days."""
    marks = read(text, None)
    assert (marks.signals, marks.cues, marks.demands) == ((), (), ())
