"""A final response states its redress only where it stands by the amount."""

import pytest

from domain.money import Money
from domain.replies.claims import Claims
from domain.replies.completeness import Required, incompleteness
from domain.replies.kinds import ReplyKind
from domain.replies.wording.clauses import Draft


def problem_with(words):
    claims = Claims.of(Draft(f"We uphold your complaint. {words}"), ())
    required = Required(redress=(Money(amount="150", unit="USD"),))
    return incompleteness(ReplyKind.FINAL_RESPONSE, claims, required)


@pytest.mark.parametrize(
    "words",
    [
        "We will not pay the $150.",
        "We won't be paying $150.",
        "We will not\npay the $150.",
        "We cannot, however, pay the $150.",
        "We refuse to refund USD 150.",
        "The $150 will not be paid.",
        "Your claim for $150 has been declined.",
        "You asked for $150.",
        "We may pay $150.",
        "If the manager agrees, we will pay $150.",
        "我们不会支付150美元。",
        "150美元不予支付。",
    ],
)
def test_amount_that_is_refused_supposed_or_repeated_is_no_redress(words):
    assert "the redress in the ledger" in problem_with(words).message


@pytest.mark.parametrize(
    "words",
    [
        "We will pay $150.",
        "Redress: USD 150",
        "A payment of 150.00 US dollars is on its way.",
        "We cannot pay $300, but we will pay $150.",
        "We do not accept liability and offer $150 as goodwill.",
        "Without admission of liability we have paid you $150.",
        "If you accept, we will pay $150.",
        "You asked for $150, and we have paid $150.",
        "The $150 will not affect your other rights.",
        "我们将补偿您150美元。",
    ],
)
def test_amount_that_we_stand_by_is_redress(words):
    assert problem_with(words) is None
