"""Whole contracts in different wordings and layouts, each beside the terms that it states."""

from pathlib import Path
from textwrap import fill

import pytest
import yaml

from adapters.contracts.extract import is_contract, propose_terms
from domain.sla.terms import Terms
from tests.adapters.contracts.citations import citations

FOLDER = Path(__file__).parent / "wordings"
EXPECTED = yaml.safe_load((FOLDER / "expected.yaml").read_text(encoding="utf-8"))
each_contract = pytest.mark.parametrize("name", EXPECTED)


def text_of(name):
    return (FOLDER / name).read_text(encoding="utf-8")


def without_clauses(terms):
    lists = ("targets", "credits", "caps", "exclusions")
    return terms.model_dump(exclude={key: {"__all__": {"clause"}} for key in lists} | {"uptime": {"clause"}})


def assert_states(text, name):
    expected = dict(EXPECTED[name])
    found = propose_terms([text]).terms_file()
    assert found.account == expected.pop("account", None)
    assert without_clauses(found.terms) == without_clauses(Terms.model_validate(expected))


@each_contract
def test_the_terms_are_those_that_the_contract_states(name):
    assert is_contract([text_of(name)])
    assert_states(text_of(name), name)


@each_contract
def test_line_endings_and_kinds_of_space_change_nothing(name):
    assert_states("\ufeff" + text_of(name).replace("\n", " \r\n").replace(" hours", "\u00a0hours"), name)


@pytest.mark.parametrize("width", range(72, 130, 7))
def test_where_prose_wraps_changes_nothing(width):
    paragraphs = text_of("prose.txt").split("\n\n")
    assert_states("\n".join(fill(each, width, break_on_hyphens=False) for each in paragraphs), "prose.txt")


@each_contract
def test_every_quotation_is_on_its_page(name):
    lines = text_of(name).splitlines(keepends=True)
    pages = ["".join(lines[: len(lines) // 2]), "", "".join(lines[len(lines) // 2 :])]
    cited = list(citations(propose_terms(pages)))
    assert cited
    assert all(quote and quote in pages[page - 1] for page, quote in cited)


@each_contract
def test_the_written_file_holds_the_same_terms_and_can_be_confirmed(name):
    proposal = propose_terms([text_of(name)])
    written = yaml.safe_load(proposal.as_yaml())
    assert written.pop("account", None) == proposal.terms_file().account
    terms = Terms.model_validate(written)
    terms.check()
    assert terms == proposal.terms_file().terms


def test_a_template_gives_nothing_even_where_it_suggests_figures():
    proposal = propose_terms([text_of("template.md")])
    assert list(proposal.model_dump(exclude_defaults=True)) == ["unread"]
    assert "receives a credit of [0.5]%" in proposal.terms_file().terms.unread[0].quote
