import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.erasure.mentions import Finder, digests_of

KEY = "ab" * 32


def finder(**known):
    return Finder(KEY, digests_of(KEY, **known))


PERSON = finder(
    addresses=["Jo@Pier.example", "U024BE7LH", "030 555 0199", "42"],
    people=["José María Núñez", "Will Baker", "王小明"],
)


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("ask JOSE MARIA NUNEZ today", "ask [erased] today"),
        ("Núñez, José wrote", "[erased] wrote"),
        ("Jose\u0301 Nu\u0301n\u0303ez's order", "[erased]'s order"),
        ("jose_nunez2026.pdf", "[erased]2026.pdf"),
        ("@willbaker said", "@[erased] said"),
        ("Dear Mr. Baker, hello", "Dear Mr. [erased], hello"),
        ("Hi Will", "Hi [erased]"),
        ("baker", "[erased]"),
        ("客户王小明来电", "客户[erased]来电"),
        ("<JO+shop@pier.example>.", "<[erased]>."),
        ("邮箱jo@pier.example谢谢", "邮箱[erased]谢谢"),
        ("u024be7lh", "[erased]"),
        ("ask <@U024BE7LH> now", "ask <@[erased]> now"),
        ("rang from 030-555-0199 twice", "rang from [erased] twice"),
        ('{"name": "\\u738b\\u5c0f\\u660e"}', "[erased]"),
    ],
)
def test_a_person_is_found_however_written(text, redacted):
    assert PERSON.redacted(text) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "the baker will call",
        "Will Turner and Tom Baker",
        "mary.jo@pier.example",
        "42",
        "BAKER, TOM",
        "Tom.Baker@pier.example",
        "jo@pier.example.org",
        "小明 and 王",
    ],
)
def test_other_people_and_ordinary_words_are_not(text):
    assert PERSON.mentions(text) == []


def test_a_company_is_found_without_its_legal_form_and_in_the_plural():
    companies = finder(companies=["The Pier Bakery Ltd.", "Target Inc", "海港食品有限公司"])
    assert companies.redacted("PIER BAKERIES, Target, 海港食品") == "[erased], [erased], [erased]"
    assert companies.mentions("we missed the target at the pier") == []


def test_digests_depend_on_the_key():
    assert Finder("cd" * 32, digests_of(KEY, people=["Will Baker"])).mentions("Will Baker") == []


WORDS = st.text("abcdefghijklmnopqrstuvwxyzäéñ", min_size=2, max_size=9)


@given(WORDS, WORDS, st.text(max_size=40), st.text(max_size=40))
def test_a_full_name_is_found_in_any_text(first, last, before, after):
    name = f"{first} {last}".title()
    assert finder(people=[name]).mentions(f"{before} {name} {after}")
