"""Gifts in units and words that no list foresaw, and the plain sentences that look like them."""

import pytest

from domain.replies.checks import Standing, check_reply
from domain.replies.kinds import ReplyKind
from domain.replies.rules import ReplyRules


def codes(text):
    return [problem.code for problem in check_reply(text, ReplyKind.GENERAL, ReplyRules(), Standing())]


@pytest.mark.parametrize(
    "text",
    [
        "We have put 5 Sparks on your card.",
        "That makes 5 Sparks.",
        "Enjoy 10 avios with our compliments.",
        "Here are 12 acorns for your trouble.",
        "Please accept ten stars.",
        "You will get 8 SuperCoins.",
        "I have added three beans.",
        "You now have 6 pearls to spend.",
        "我们送您5个金币。",
        "Six leaves are now in your wallet.",
    ],
)
def test_a_few_of_an_unknown_unit_are_a_figure(text):
    assert codes(text) == ["unexplained_amount"]


@pytest.mark.parametrize(
    "text",
    [
        "We are writing off the outstanding invoice.",
        "Consider the invoice cancelled.",
        "A cheque is in the post.",
        "A brand new oven ships to you tomorrow.",
        "We will halve your next bill.",
        "We will add 5 GB and 200 minutes to your plan.",
        "I have added 2 free nights to your booking.",
        "We'll knock a third off your invoice.",
        "We will pay the amount you asked for.",
        "Your claim has been approved.",
        "We accept your request in full.",
        "Shipping will be free on your next order.",
        "We will cover everything.",
        "The repair will cost you nothing.",
        "We'll upgrade you to Premium.",
    ],
)
def test_a_gift_with_no_figure_needs_a_grant_or_a_declaration(text):
    assert codes(text) == ["unexplained_promise"]


@pytest.mark.parametrize(
    "text",
    [
        "Please try these 3 steps: 1. Unplug it. 2. Wait 30 seconds. 3. Plug it in.",
        "Set the oven to 180°C and press button 2.",
        "Thanks for the 5 star review!",
        "We tested 3 thermostats and two of them were fine.",
        "I can offer two alternatives, and give you three reasons.",
        "One of our engineers will look at your account.",
        "We have received your two thermostats.",
        "I have attached two PDFs, and found 2 duplicates in your account.",
        "I will write to sign off the work.",
        "I will be free on Monday.",
        "We cannot write off the invoice.",
        "We cannot accept your claim.",
        "We will not pay the amount you asked for.",
        "We received your cheque.",
    ],
)
def test_plain_counts_and_refusals_need_nothing(text):
    assert codes(text) == []
