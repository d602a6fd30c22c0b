import csv
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.routing.courtesy import is_courtesy
from domain.routing.wording import own_words
from tests.support.shared import CASES, needs_shared

OURS = "Dear Ines,\n\nDoes the pump hold its pressure now? You said that you would sue us.\nIs it dry?\n\nTom"
HEADING = "From: Desk <desk@maker.example>\nSent: 4 May 2026 09:30\nTo: Ines\nSubject: Pump\n\n"


@pytest.mark.parametrize(
    ("quoted", "typed"),
    [
        (HEADING + OURS.replace("dry?", "dry? No"), "No"),
        (
            HEADING + OURS.replace("now? ", "now?\nThe pump does not hold its pressure.\n"),
            "The pump does not hold its pressure.",
        ),
        ("On 4 May at 09:30, Desk\nwrote:\n" + textwrap.indent(f"{OURS}\nIt is wet.", "> "), "It is wet."),
        (f"{HEADING}{OURS}\n\nThis e-mail is confidential.\nMisuse leads to legal action.", ""),
        (f"{HEADING}{OURS}\n\n{HEADING}An older mail that we never saw.", ""),
        (f"{HEADING}A mail that we never saw. We may go to court.", ""),
    ],
)
def test_what_is_new_in_a_mail_that_we_hold_is_theirs(quoted, typed):
    assert own_words("Hello", quoted, [OURS], []) == f"Hello\n{typed}".strip()


def test_our_words_are_history_without_any_mark_and_theirs_may_be_repeated():
    said = "We have been waiting for a week now."
    assert own_words(f"{said}\nYou said that you would sue us.", "", [OURS], [said]) == said


def test_chinese_answers_are_found():
    ours = "您好。水泵现在还漏水吗？请告知序列号。"
    assert own_words("", ours.replace("？", "？还在漏，要求退款。"), [ours], []) == "还在漏，要求退款。"


@settings(derandomize=True, max_examples=50)
@given(st.integers(12, 80), st.sampled_from(["", "> ", ">> ", "    "]))
def test_wrapping_and_indenting_our_mail_adds_nothing(width, prefix):
    wrapped = "\n".join(textwrap.fill(line, width) for line in OURS.split("\n"))
    assert own_words("Fine.", HEADING + textwrap.indent(wrapped, prefix), [OURS], []) == "Fine."


@pytest.mark.parametrize(
    "text",
    [
        "Thanks!",
        "Hi Tom,\n\nmany thanks for the quick fix. It works again.\n\n"
        "Best regards,\nInes Vogt\nVogt Pumps GmbH\n+49 30 1234",
        "Received, thank you. Ines",
        "Thanks for the refund, all sorted 👍",
        "好的，收到了，谢谢！",
        "Merci beaucoup",
    ],
)
def test_thanks_and_receipts_are_known(text):
    assert is_courtesy(text, "Re: The pump leaks", "Ines Vogt")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Thanks for nothing.",
        "Thanks, but it is not fixed.",
        "Fixed?",
        "Refund, thanks.",
        "没收到",
        "Thanks.\n\nRegards,\nInes\nPS it leaks again",
        "Thanks 🙄",
    ],
)
def test_any_other_word_makes_it_more_than_thanks(text):
    assert not is_courtesy(text, "Re: Pump", "Ines Vogt")


def test_a_subject_of_the_writers_own_counts():
    assert not is_courtesy("Thanks", "The pump leaks")


@needs_shared
def test_no_real_complaint_is_taken_for_thanks():
    with (CASES / "real-text" / "real_messages.csv").open(encoding="utf-8") as file:
        complaints = [row["text"] for row in csv.DictReader(file) if row["complaint"] == "true"]
    assert complaints
    assert [text for text in complaints if is_courtesy(text)] == []
