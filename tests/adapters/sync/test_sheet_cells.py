from datetime import date, timedelta
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.sync.sheets import cell_of

SPELLINGS = ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y-%m-%d", "%b %d", "%A, %d %B %Y", "%Y年%m月%d日"]


@settings(derandomize=True, max_examples=200)
@given(st.dates(date(1990, 1, 1), date(2090, 1, 1)), st.sampled_from(SPELLINGS))
def test_a_date_is_the_same_however_it_is_shown(day, spelling):
    assert cell_of((day - date(1899, 12, 30)) // timedelta(days=1), day.strftime(spelling)) == day


@settings(derandomize=True, max_examples=200)
@given(st.integers(100, 12_000_000), st.sampled_from([",.", ".,", " ,"]))
def test_a_number_is_never_taken_for_a_date(cents, marks):
    shown = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert cell_of(cents / 100, shown) == Decimal(cents) / 100
