from hypothesis import given, settings
from hypothesis import strategies as st

from domain.search import terms_in, terms_sought

CHINESE = st.text("路由器不断重启要求退款的", max_size=8)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(CHINESE, CHINESE.filter(bool), CHINESE)
def test_any_stretch_of_chinese_finds_the_text_around_it(before, stretch, after):
    assert set() < set(terms_sought(stretch)) <= set(terms_in(f"XR-500{before}{stretch}{after}。"))


def test_inflections_are_one_term():
    for forms in ("charge charges charged charging", "reply replies replied", "crash crashes", "box boxes"):
        assert len(terms_in(forms)) == 1, forms
