import random
from decimal import Decimal

import pytest

from domain.money import Money
from domain.quotations import FigureNotInQuotation, ProposalRejected, QuotationNotInSource, check_proposal
from domain.sla.fragments import figures_of
from domain.sla.terms import Terms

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


def target(within):
    return {"targets": [{"metric": "response", "within": within}]}


def cap(percent):
    return {"caps": [{"percent": percent, "period": "month"}]}


@pytest.mark.parametrize(
    ("clause", "quote", "stated", "invented"),
    [
        ("We call inside 30 minutes.", None, target("30m"), [target("30h"), target("30 days"), cap(30)]),
        ("We call inside 30 minutes.", "inside 30", target("30m"), [target("30h")]),
        ("Within four (4) business days.", None, target("4 business days"), [target("4h")]),
        ("A 2-hour answer, or 5% back.", None, target("2h"), [target("5h"), cap(2)]),
        ("P1 tickets: ten percent, up to EUR 40.", None, cap(10), [cap(1), target("1h"), cap(40)]),
        ("乙方在4个工作日内答复，否则赔付5%。", None, cap(5), [target("4h"), target("5 days")]),
        ("Hours to respond: P2 | 8", None, target("8h"), [target("2h")]),
    ],
)
def test_figure_of_a_term_is_stated_only_in_its_own_unit(clause, quote, stated, invented):
    check_proposal(clause, quote or clause, figures_of(Terms(**stated)))
    for term in invented:
        with pytest.raises(FigureNotInQuotation):
            check_proposal(clause, quote or clause, figures_of(Terms(**term)))


@pytest.mark.parametrize(
    "invented", [{"authorized_channels": ["Brindle"]}, {"quote": "No credit is ever owed"}]
)
def test_exclusion_brings_no_words_of_its_own(invented):
    clause = "Units not bought from Direct earn no credit."
    stated = {"id": "non_authorized_channel", "authorized_channels": ["Direct"], "quote": "earn no credit"}
    check_proposal(clause, clause, figures_of(Terms(exclusions=[stated])))
    with pytest.raises(FigureNotInQuotation):
        check_proposal(clause, clause, figures_of(Terms(exclusions=[stated | invented])))
