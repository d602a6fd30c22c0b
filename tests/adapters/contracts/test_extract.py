from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from adapters.contracts.extract import MAX_CHARACTERS, MAX_TARGETS, Proposal, is_contract, propose_terms
from application.readers.ports import UnreadableFile
from domain.refusals import InvalidInput
from domain.sla.terms import Terms
from tests.adapters.contracts.citations import citations

WORDINGS = sorted((Path(__file__).parent / "wordings").glob("*.[mt][dx]*"))
WORDINGS += sorted((Path(__file__).parent / "ordinary").glob("*.md"))
LINES = [line for path in WORDINGS for line in path.read_text(encoding="utf-8").splitlines()]
QUOTES_THE_SLA = (
    "The SLA says that you shall respond to P1 within 4 hours, and this agreement gives us credits."
)


@pytest.mark.parametrize(
    "opening",
    [
        "Dear Ms Okafor,",
        "Formal complaint under the Service Level Agreement",
        "Service Level Agreement: monthly report",
        "MEMORANDUM\nRe: Support Agreement",
        "Service Level Agreement breach\nDear Sir or Madam,",
        "关于服务协议的投诉",
        "",
    ],
)
def test_a_letter_or_report_about_a_contract_is_not_one(opening):
    assert not is_contract([f"{opening}\n{QUOTES_THE_SLA}"])


def test_an_agreement_without_service_levels_is_not_a_contract_to_read():
    assert not is_contract(["Confidentiality Agreement\nThe parties shall keep this Agreement secret."])


def test_no_pages_give_an_empty_proposal():
    assert not is_contract([])
    assert propose_terms([]) == Proposal()


def test_text_past_the_limit_is_refused():
    with pytest.raises(UnreadableFile, match="1,000,000 characters"):
        propose_terms(["x" * MAX_CHARACTERS, "x"])


def test_more_targets_than_terms_can_hold_are_refused():
    rows = "".join(f"| Kind {number} | 1 hour |\n" for number in range(MAX_TARGETS + 1))
    with pytest.raises(UnreadableFile, match="over 200 targets"):
        propose_terms(["| Priority | Response |\n" + rows])


def test_more_unread_clauses_than_terms_can_hold_are_refused(monkeypatch):
    monkeypatch.setattr("adapters.contracts.extract.MAX_UNREAD", 1)
    with pytest.raises(UnreadableFile, match="over 1 clauses"):
        propose_terms(["A credit of 3% may be due. So may a credit of 4%."])


def test_parts_that_cannot_stand_are_written_as_comments_with_the_reason():
    proposal = propose_terms(
        [
            "P1 response: 1 hour. P2 response: 2 business days.\n"
            "Each late response earns a credit of 1% of the annual fee."
        ]
    )
    terms = proposal.terms_file().terms
    assert [target.priority for target in terms.targets] == ["P1"]
    assert [clause.quote for clause in terms.unread] == ["P2 response: 2 business days."]
    assert "# targets: it needs business hours" in proposal.as_yaml()


def test_a_credit_is_kept_though_the_document_does_not_state_the_fee():
    text = "P1 response: 1 hour. Each late response earns a credit of 1% of the annual fee."
    terms = propose_terms([text]).terms_file().terms
    assert (terms.credits[0].percent_per_breach, terms.credits[0].fee) == (1, "year")
    with pytest.raises(InvalidInput, match="share of the fee"):
        terms.check()


@pytest.mark.parametrize("line_break", ["\n", "\r", "\x85", "\u2028", "\x0b", "\x00"])
def test_a_quotation_cannot_escape_its_comment(line_break):
    proposal = propose_terms([f"We respond to P1 within 1 hour and{line_break}ladder: x"])
    assert list(yaml.safe_load(proposal.as_yaml())) == ["targets"]


@given(
    st.lists(st.lists(st.sampled_from(LINES) | st.text(max_size=12), max_size=25), max_size=3),
    st.sampled_from("\n |"),
)
def test_any_shuffle_of_clauses_gives_true_quotations_and_valid_terms(shuffled, joint):
    pages = [joint.join(lines) for lines in shuffled]
    proposal = propose_terms(pages)
    assert all(quote in pages[page - 1] for page, quote in citations(proposal))
    written = yaml.safe_load(proposal.as_yaml()) or {}
    written.pop("account", None)
    Terms.model_validate(written).check(fee_may_be_missing=True)
    assert Proposal.model_validate_json(proposal.model_dump_json()) == proposal
