import csv
import re

import pytest

from adapters.signals.model import passages, shipped, signalled
from adapters.signals.phrases import concepts, phrases
from adapters.signals.sentences import own_sentences
from adapters.signals.train import Example, complaints, examples, inputs_digest, train
from domain.signals import Party, SignalKind
from tests.support.shared import CASES, needs_shared

LEGAL = SignalKind.LEGAL_THREAT


@pytest.mark.parametrize("chinese", [False, True])
def test_no_concept_matches_an_empty_text(chinese):
    # These two stand for a place in a sentence, not for words.
    assert [name for name in concepts() if phrases(name, chinese).search("")] == ["own_subject", "clause_end"]


def test_shipped_weights_are_not_stale():
    """After a change to the vocabulary or a training message, retrain as docs/development.md says."""
    assert shipped().inputs == inputs_digest()


def example(text, *kinds, is_real=False):
    return Example(text, frozenset(kinds), passages(own_sentences(text), Party.CUSTOMER), is_real)


def test_real_complaints_teach_the_model_what_is_no_threat():
    threat, citation = "A judge will like this breach.", "A judge will like this breach, the statute reads."
    messages = [example(threat, LEGAL)] * 20 + [example("The parcel is late.")] * 20

    def is_marked(text, trained_on):
        return bool(list(signalled(example(text).passages, {LEGAL: train(trained_on, LEGAL)})))

    assert is_marked(citation, messages)
    assert not is_marked(citation, messages + [example(citation, is_real=True)] * 20)


def test_training_names_a_complaint_that_the_export_lacks(tmp_path):
    (tmp_path / "export.csv").write_text("Complaint ID,Consumer complaint narrative\n1,Hello\n")
    with pytest.raises(SystemExit, match=r"lacks the narrative of complaint \d+"):
        list(complaints(tmp_path / "export.csv"))


def long_sentences(text):
    parts = (part.strip().lower() for part in re.split(r"[.!?。！？\n]", text))
    return {part for part in parts if len(part) > (20 if part.isascii() else 8)}


@needs_shared
@pytest.mark.parametrize("name", ["signals.csv", "real-text/real_messages.csv"])
def test_no_sentence_of_a_labelled_sample_is_trained_on(name):
    with (CASES / name).open(encoding="utf-8-sig", newline="") as file:
        samples = long_sentences("\n".join(row["text"] for row in csv.DictReader(file)))
    # Only a count, so that a failure shows no held-out text.
    shared = len(samples & long_sentences("\n".join(example.text for example in examples())))
    assert shared == 0
