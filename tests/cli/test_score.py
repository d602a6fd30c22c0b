import json

import pytest

from api.cli.main import main
from domain.signals import Marks, Signal

LABELLED = """text,party,expected,unsure
We are going to sue you.,customer,legal_threat,
Sue sent the parcel.,customer,,
We shall take our custom elsewhere.,,churn_threat;sarcasm,
I might sue.,Customer,,legal_threat
我们要换供应商。,customer,churn_threat,
All is well.,support,,
"""


class Keywords:
    def read(self, text, party, products=()):
        signals = [Signal(kind="legal_threat", quote=text)] * 2 if "sue" in text.lower() else []
        return Marks(reader="keywords/1", signals=signals)


@pytest.fixture
def score(tmp_path, capsys):
    def run(content, *flags, encoding="utf-8"):
        (tmp_path / "labels.csv").write_text(content, encoding=encoding)
        status = main(["score", str(tmp_path / "labels.csv"), *flags])
        out, err = capsys.readouterr()
        return (json.loads(out) if "--json" in flags else out) if status == 0 else err

    return run


def counts(tally):
    return tuple(tally[name] for name in ("right", "wrong", "missed", "ordinary", "ordinary_marked"))


def test_any_reader_is_scored_by_kind_and_language_and_unsure_kinds_are_left_out(score):
    result = score(LABELLED, "--reader", f"{__name__}:Keywords", "--json", "--mistakes")
    assert result["readers"] == {"keywords/1": 6}
    assert counts(result["overall"]) == (1, 1, 3, 3, 1)
    assert (result["overall"]["precision"], result["overall"]["recall"]) == (0.5, 0.25)
    assert {name: counts(tally) for name, tally in result["languages"].items()} == {
        "en": (1, 1, 2, 3, 1),
        "zh": (0, 0, 1, 0, 0),
    }
    assert counts(result["kinds"]["legal_threat"]) == (1, 1, 0, 2, 1)
    assert result["kinds"]["churn_threat"]["precision"] is None
    assert [(m["row"], m["outcome"], m["kind"]) for m in result["mistakes"]] == [
        (3, "wrong", "legal_threat"),
        (4, "missed", "churn_threat"),
        (4, "missed", "sarcasm"),
        (6, "missed", "churn_threat"),
    ]


def test_the_default_reader_is_scored_and_no_message_is_shown_unasked(score):
    assert "| zh | 1.00 (1/1) | 1.00 (1/1) | none |" in score(LABELLED)
    assert "elsewhere" not in score(LABELLED) + str(score(LABELLED, "--json"))


def test_a_table_as_a_spreadsheet_saves_it_scores_the_same(score):
    saved = "Our labels\n\n" + LABELLED.replace(",", "\t").replace("text\t", "Text\t") + "\t\t\t\n"
    assert score(saved, encoding="utf-16") == score(LABELLED)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\nHello,\n", "labels.csv: no message stands under a header with the columns text and"),
        ("text,expected\nHello,\nBye,anger\n", "row 3: expected 'anger' is not one of sarcasm,"),
        ("text,expected,party\nHello,,boss\n", "row 2: party 'boss' is not one of customer,"),
        ("text,expected\n,sarcasm\n", "row 2: text is empty"),
        ("text,expected\nWell,,sarcasm\n", "row 2 has more cells than the header"),
        ("text,expected,text\na,,b\n", "row 1: two columns are called text"),
        ('text,expected\n"Hello,\nBye,\n', "row 2: a quotation mark opens a cell"),
    ],
)
def test_a_faulty_table_gets_its_place_and_no_score(score, content, message):
    assert message in score(content)


@pytest.mark.parametrize("name", ["best", "no_such_module:Reader", "json:JSONDecoder"])
def test_a_reader_that_is_none_is_refused(score, name):
    assert score(LABELLED, "--reader", name).startswith("caseledger: --reader: ")
