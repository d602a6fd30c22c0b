"""A signal is what the writer means, in the words that people use, and not a keyword."""

import pytest

from adapters.signals.reader import SignalReader
from domain.signals import Party

read = SignalReader().read

MEANT = {
    "churn_threat": [
        "Cold food and a rude driver. Never again.",
        "Won't be ordering from here again",
        "You just lost a loyal customer.",
        "Guess I'll take my business elsewhere",
        "I am thinking about leaving Telvia for Norcom",
        "Time to find a new bank",
        "等了两个钟头，再也不在这家订了",
        "下回肯定不住这里了",
    ],
    "legal_threat": [
        "Refund it or I'm calling my lawyer",
        "Any further charge will result in legal action.",
        "My next step is small claims court.",
        "我已经向消协投诉了。",
    ],
    "sarcasm": [
        "Thanks for losing my suitcase, Brightair!",
        "Forty minutes on hold and still no answer. Wonderful.",
    ],
    "sales_promise": ["I was promised a voucher when I signed."],
}


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind in MEANT for text in MEANT[kind]])
def test_what_the_writer_says_outright_is_marked(kind, text):
    assert {signal.kind for signal in read(text, Party.CUSTOMER).signals} == {kind}


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("Section 12 of the Act says that a consumer may sue.", id="a statute"),
        pytest.param("This violates federal law and is fraud.", id="an accusation"),
        pytest.param("The bank is going to sue me.", id="another's threat"),
        pytest.param("They will close my account.", id="another's act"),
        pytest.param("I filed a police report about the stolen card.", id="a theft"),
        pytest.param("Last time I ordered it was cold.", id="the past"),
        pytest.param("Switching to Ledgerly was the best thing we did.", id="an arrival"),
        pytest.param("I need to cancel my flight", id="one booking"),
        pytest.param("I'm switching to dark mode", id="a setting"),
        pytest.param("I'll never use a spreadsheet again, love it", id="a happy never again"),
        pytest.param("We use it to look at competitors.", id="what the product does"),
        pytest.param("Great app. Does not sync with my watch though.", id="a mixed review"),
        pytest.param("再也不用担心迟到了", id="a happy never again in Chinese"),
        pytest.param("下次不要再送错了", id="a request in Chinese"),
        pytest.param("房间很漂亮，就是空调坏了。", id="a mixed review in Chinese"),
    ],
)
def test_the_same_words_without_the_intent_are_not(text):
    assert read(text, Party.CUSTOMER).signals == ()


@pytest.mark.parametrize(
    ("text", "faults"),
    [
        ("Scratch that, I found the invoice.", ()),
        ("The lid came scratched.", ("physical_damage",)),
        ("They keep hanging up on me.", ()),
        ("The editor hangs on save.", ("freeze",)),
        ("I will not switch banks.", ()),
        ("The oven will not switch on.", ("no_power",)),
    ],
)
def test_an_idiom_is_no_fault(text, faults):
    assert read(text, Party.CUSTOMER).topics.faults == faults
