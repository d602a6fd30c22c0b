import random
from decimal import Decimal

import pytest

from domain.money import Money
from domain.quotations import FigureNotInQuotation, ProposalRejected, QuotationNotInSource, check_proposal

SOURCE = (
    "That fee is illegal, and we can’t  accept it.\nRefund €1,250.50 within 15 days, or we\r\n"
    "claim fifty thousand dollars. 请在三天内退还两千元。"
)


@pytest.mark.parametrize(
    ("quote", "figures", "own_words"),
    [
        ("we can't accept it. Refund", [], "we can’t  accept it.\nRefund"),
        (" or we claim ", [], "or we\r\nclaim"),
        ("Refund €1,250.50", [Money(amount=Decimal("1250.5"), unit="EUR")], "Refund €1,250.50"),
        ("within 15 days", [Decimal(15), "15 days"], "within 15 days"),
        ("fifty thousand dollars", [Decimal(50_000)], "fifty thousand dollars"),
        ("退还两千元", [Decimal(2000)], "退还两千元"),
    ],
)
def test_true_proposal_gives_the_sources_own_words(quote, figures, own_words):
    assert check_proposal(SOURCE, quote, figures) == own_words


@pytest.mark.parametrize(
    "quote",
    ["we will sue", "legal", "we can", "5 days", "Refund €1", "250.50", "that fee", "That … it", " ", ","],
)
def test_invented_or_cut_quotation_is_rejected(quote):
    with pytest.raises(QuotationNotInSource):
        check_proposal(SOURCE, quote)


@pytest.mark.parametrize(
    ("quote", "figure"),
    [
        ("within 15 days", Decimal(5)),
        ("within 15 days", Decimal("1250.50")),
        ("within 15 days", "5 days"),
        ("Refund €1,250.50", Money(amount=Decimal("1250.50"), unit="USD")),
        ("claim fifty", Decimal(50)),
        ("退还两", Decimal(2)),
    ],
)
def test_figure_that_the_quotation_does_not_state_is_rejected(quote, figure):
    with pytest.raises(FigureNotInQuotation):
        check_proposal(SOURCE, quote, [figure])


def test_erased_text_and_overlong_quotations_back_nothing():
    for source, quote in (("[erased]", "erased"), ("word " * 1000, "word " * 900)):
        with pytest.raises(ProposalRejected):
            check_proposal(source, quote)


def test_any_run_of_whole_words_is_found_however_it_is_spaced():
    chance = random.Random(7)
    for _ in range(300):
        words = chance.choices(["a", "aa", "no", "not", "12", "退款", "it."], k=12)
        source = "".join(chance.choice([" ", "\n", " \t "]) + word for word in words)
        start = chance.randrange(12)
        run = words[start : start + chance.randint(1, 4)]
        found = check_proposal(source, " ".join(run))
        assert found in source
        assert found.split() == run
