import json
from datetime import date
from decimal import Decimal

import pytest

from application.readers.ports import FileKind
from tests.support.evidence import read

TERMS = """\
account: Kiln Works
starts: 2026-01-15
annual_value: {amount: 48000, unit: EUR}
calendars:
  Office:
    country: NO
    hours:
      mon: [[08:00, 17:30]]
targets:
  - {clause: 5.10, metric: response, priority: P1, within: 4h, calendar: Office}
credits:
  - {metric: response, percent_per_breach: 0.5}
"""
GUIDANCE = "from: Legal\ndate: May 4, 2026\nsummary: It holds.\nexclusion: misuse\nexclusion_applies: no\n"


def test_values_mean_what_was_typed():
    stated = read(TERMS).terms
    assert stated.account == "Kiln Works"
    assert stated.terms.targets[0].clause == "5.10"
    assert stated.terms.calendars["Office"].hours["mon"] == (("08:00", "17:30"),)
    assert stated.terms.calendars["Office"].country == "NO"
    assert stated.terms.annual_value.amount == Decimal(48000)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("annual_value", "Annual Value"),
        ("percent_per_breach", "percentPerBreach"),
        ("targets", "TARGETS"),
        ("response", "Response"),
        ("2026-01-15", "15/01/2026"),
        ("2026-01-15", "January 15, 2026"),
        ("48000", '"48,000"'),
        ("48000", '"48.000,00"'),
        ("0.5", "0.5%"),
        (" ", "\xa0"),
        ("\n", "\r\n"),
        ("\n  ", "\n\t"),
        ("account", "---\nexclusions:\naccount"),
    ],
)
def test_another_spelling_gives_the_same_terms(old, new):
    assert read(TERMS.replace(old, new).encode("utf-16")).terms == read(TERMS).terms


def test_json_gives_the_same_terms():
    terms = read(TERMS).terms.terms
    contents = read(json.dumps(terms.model_dump(mode="json"), indent="\t"))
    assert (contents.terms.terms, contents.media_type) == (terms, "application/json")


def test_terms_pasted_with_a_code_fence_are_read():
    assert read(f"```yaml\n{TERMS}```\n").terms.terms == read(TERMS).terms.terms


def test_anchors_and_merges_work():
    text = "targets:\n- &first {metric: response, priority: P1, within: 4h}\n- {<<: *first, priority: P2}\n"
    assert [(t.priority, t.within) for t in read(text).terms.terms.targets] == [("P1", "4h"), ("P2", "4h")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("within: 4h", "within: soon", "line 10: targets.0.within"),
        ("credits", "credtis", "line 11: credtis: is not a known field"),
        ("2026-01-15", "01/02/2026", "line 2: starts: '01/02/2026' could be day first"),
        ("48000", "48.000", "line 3: amount: the point in 48.000 may mark thousands"),
        ("Kiln Works", "Kiln: Works", "line 1: not valid YAML"),
        ("starts", "Account: Other\nstarts", "line 2: Account is given twice"),
        ("metric: response, percent", "metric: update, percent", "line 12: credits.0: no update target"),
        ("Kiln Works", "&loop [*loop]", "line 1: *loop names no earlier anchor"),
        ("Kiln Works", "[" * 5000, "line 1: nested over 20 levels"),
        ("credits", "---\ncredits", "line 12: a second set of terms"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_file_gets_its_line_and_cause(old, new, message):
    contents = read(TERMS.replace(old, new))
    assert (contents.kind, contents.malformed, contents.terms) == (FileKind.TERMS, True, None)
    assert contents.unread.startswith(message)


def test_aliases_cannot_multiply_without_bound():
    levels = "".join(f"k{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    assert "over 50,000 values" in read(f"{TERMS}k0: &a0 x\n{levels}").unread


def test_guidance_gives_its_author_day_and_ruling():
    (guidance,) = read(GUIDANCE).guidance
    assert (guidance.author, guidance.occurred_at) == ("Legal", date(2026, 5, 4))
    assert (guidance.exclusion, guidance.exclusion_applies, guidance.fault_confirmed) == (
        "misuse",
        False,
        None,
    )


@pytest.mark.parametrize(
    "text",
    [
        "- {Summary: One, Fault Confirmed: TRUE}\n- {summary: Two}",
        "guidance:\n- {summary: One, fault_confirmed: yes}\n- {summary: Two}",
        "summary: One\nfault_confirmed: true\n---\nsummary: Two",
        '[{"summary":"One","fault_confirmed":true},{"summary":"Two"}]',
    ],
)
def test_a_file_may_hold_several_pieces_of_guidance(text):
    assert [(g.summary, g.fault_confirmed) for g in read(text).guidance] == [("One", True), ("Two", None)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("no\n", "perhaps\n", "line 5: exclusion_applies"), ("summary: It holds.\n", "", "line 1: summary")],
)
def test_a_ruling_is_never_guessed(old, new, message):
    contents = read(GUIDANCE.replace(old, new))
    assert (contents.malformed, contents.guidance) == (True, ())
    assert contents.unread.startswith(message)


@pytest.mark.parametrize(
    "text",
    [
        "# Service\nUptime: 99.9%\nTimezone: UTC\nWithin: reason",
        "Summary: the pump failed.\nDate: 4 May 2026",
        "Exclusions:\n- Misuse of the pump\n- Floods",
        "From: ines@kiln.example\nSubject: Ruling\n\nsummary: You owe us.\nfault_confirmed: true",
        '[{"name": "Kiln Works", "annual_value": 48000, "credits": 3}]',
        '[{"ticket_id": "T-1", "summary": "Stalls", "opened_at": "2026-05-04", "fault_confirmed": true}]',
    ],
)
def test_other_files_are_not_taken_for_terms_or_guidance(text):
    assert read(text).kind not in (FileKind.TERMS, FileKind.GUIDANCE)
