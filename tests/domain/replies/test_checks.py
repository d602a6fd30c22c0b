import json
from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.money import Money
from domain.refusals import InvalidInput, TooLarge
from domain.replies.checks import (
    MAX_REPLY_LENGTH,
    WAIVABLE,
    ProblemCode,
    Standing,
    admits_fault,
    check_reply,
    check_wording,
    count_words,
    holds_money,
)
from domain.replies.kinds import KINDS, ReplyKind, parse_kind
from domain.replies.rules import ReplyRules
from domain.replies.templates import LANGUAGES, fill, slots
from tests.support.shared import CASES, needs_shared
from tests.support.spellings import any_number, in_a_sentence, spell

RULES = ReplyRules()
quick = settings(max_examples=150, derandomize=True, deadline=None)


def codes(text, kind=ReplyKind.GENERAL, rules=RULES, **options):
    return [problem.code for problem in check_wording(text, kind, rules, **options)]


@needs_shared
def test_sample_drafts_get_their_word_counts_and_problems():
    samples = json.loads((CASES / "replies.json").read_text(encoding="utf-8"))
    found = [(count_words(s["text"]), codes(s["text"], parse_kind(s["kind"]))) for s in samples]
    assert found == [(s["words"], s["expected"]) for s in samples]


@pytest.mark.parametrize(
    ("text", "words"),
    [("", 0), ("a — b", 2), ("- 5-7 days", 2), ("您好，世界。", 4), ("退款200元 ok", 5), ("a\u00a0b\nc", 3)],
)
def test_a_word_is_a_run_with_a_letter_or_digit_or_one_chinese_character(text, words):
    assert count_words(text) == words


def test_reply_must_be_under_its_limit_with_its_subject():
    assert codes("word " * 49, ReplyKind.WRONG_COMPANY) == []
    assert codes("word " * 50, ReplyKind.WRONG_COMPANY) == ["too_long"]
    assert codes("word " * 49, ReplyKind.WRONG_COMPANY, subject="Hello") == ["too_long"]


def test_policy_can_set_or_lift_a_word_limit():
    rules = ReplyRules(word_limits={"general": 5, "wrong_company": None})
    assert codes("word " * 5, rules=rules) == ["too_long"]
    assert codes("word " * 500, ReplyKind.WRONG_COMPANY, rules) == []


@pytest.mark.parametrize(
    "text",
    [
        "UNFORTUNATELY, no.",
        "We  regret it.",
        "We\nregret it.",
        "Unfortu\u200bnately.",
        "We **regret** it.",
        "很遺憾。",
    ],
)
def test_banned_phrase_is_found_in_any_spelling_and_only_for_its_kind(text):
    assert codes(text, ReplyKind.REFUSAL) == ["banned_phrase"]
    assert codes(text, ReplyKind.HOLDING) == []


def test_policy_bans_whole_phrases_as_plain_text():
    rules = ReplyRules(
        banned_phrases=["can't help", "calm", "(.*)"], banned_phrases_by_kind={"holding": ["soon"]}
    )
    assert codes("I can’t help.", rules=rules) == ["banned_phrase"]
    assert codes("We will reply calmly, and soon.", rules=rules) == []
    assert codes("We will reply soon.", ReplyKind.HOLDING, rules) == ["banned_phrase"]


def test_public_kind_is_public_on_any_channel():
    assert codes("Enjoy 10% off.", ReplyKind.PUBLIC_REVIEW) == ["public_coupon"]


def test_subject_is_checked_like_the_text():
    assert codes("Hello.", subject="Our firmware bug, [Name]") == ["placeholder", "product_fault_admission"]


def test_only_the_first_three_checks_can_be_waived():
    assert set(list(ProblemCode)[:3]) == WAIVABLE


def test_problem_quotes_the_draft_as_written_and_names_the_way_forward():
    standing = Standing(approved=[Money(amount=50, unit="USD")])
    (problem,) = check_reply("Hello. We’ll refund ＄９０. Bye.", ReplyKind.GENERAL, RULES, standing)
    assert problem.quote == "We’ll refund ＄９０"
    assert "approved: 50 USD" in problem.message
    assert "approved first" in problem.message


def test_an_untrue_limit_is_an_offer():
    standing = Standing(limits=[Money(amount=500, unit="points")])
    problems = check_reply("I can give you up to 900 points.", ReplyKind.GENERAL, RULES, standing)
    assert [problem.code for problem in problems] == ["unapproved_amount"]


@pytest.mark.parametrize(
    "text", ["It costs $5.", "We will refund you.", "We will replace it.", "Have 10% off."]
)
def test_any_amount_or_offer_counts_as_money(text):
    assert holds_money(text)


def test_a_plain_update_holds_no_money_and_admits_nothing():
    assert not holds_money("Case 500 is open, and we will write in 2 days.")
    assert not admits_fault("We are sorry, and that was our mistake.")
    assert admits_fault("Our firmware has a bug.")


def test_oversized_reply_is_refused():
    with pytest.raises(TooLarge, match="50,000"):
        codes("a" * (MAX_REPLY_LENGTH + 1))


def test_every_kind_has_a_checklist_and_an_unknown_kind_is_refused():
    assert all(KINDS[kind].checklist for kind in ReplyKind)
    with pytest.raises(InvalidInput, match="refund_granted"):
        parse_kind("sonnet")


PIECES = [
    *"$¤1,. \n\"[]()*_'一万点元已退款ßİ\u200b\ud800",
    "we will refund ",
    "you wrote: ",
    "n't",
    " points",
    "k",
    " million ",
    "0000000000",
    " each",
]


@quick
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_any_text_gets_each_problem_at_most_once_and_in_order(text):
    problems = check_reply(text, ReplyKind.PUBLIC_REVIEW, RULES, Standing(escalation_open=True))
    found = [problem.code for problem in problems]
    assert found == [code for code in ProblemCode if code in found]


@quick
@given(st.data())
def test_invisible_and_full_width_characters_hide_nothing(data):
    def disguised(c):
        wide = "\u3000" if c == " " else chr(ord(c) + 0xFEE0)
        return data.draw(st.sampled_from([c, c.upper(), wide, c + "\u200b", c + "\u00ad"]))

    text = "".join(map(disguised, "our unit is faulty. i've added 5,000 points."))
    found = [problem.code for problem in check_reply(text, ReplyKind.GENERAL, RULES, Standing())]
    assert found == ["product_fault_admission", "unapproved_amount", "unrecorded_action"]


def test_no_random_amount_passes_in_any_sentence_or_slot():
    dice, standing = Random(1), Standing(approved=[Money(amount=5, unit="USD")])
    texts = [in_a_sentence(dice, spell(dice, any_number(dice))[0]) for _ in range(800)]
    for kind, language in product(ReplyKind, LANGUAGES * 2):
        for slot in slots(kind):
            amount, _ = spell(dice, any_number(dice), known=slot in ("case", "order"))
            texts.append(fill(kind, language, {slot: amount}))
    for text in texts:
        found = {problem.code for problem in check_reply(text, ReplyKind.GENERAL, RULES, standing)}
        assert found & {"unapproved_amount", "unexplained_amount"}, text
