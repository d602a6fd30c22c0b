import csv
import re

import pytest

from adapters.signals.model import shipped_weights
from adapters.signals.phrases import concepts, phrases
from adapters.signals.train import examples, train
from tests.support.shared import CASES, needs_shared


@pytest.mark.parametrize("chinese", [False, True])
def test_no_concept_matches_an_empty_text(chinese):
    assert [name for name in concepts() if phrases(name, chinese).search("")] == []


def test_shipped_weights_are_what_training_gives():
    """After a change to the vocabulary, a rule or a message: python -m adapters.signals.train"""
    trained, shipped = train(list(examples())), shipped_weights()
    for kind, weights in trained.items():
        names = {*weights, *shipped[kind]}
        assert max(abs(weights.get(name, 0) - shipped[kind].get(name, 0)) for name in names) < 0.06


def long_sentences(text):
    parts = (part.strip().lower() for part in re.split(r"[.!?。！？\n]", text))
    return {part for part in parts if len(part) > (20 if part.isascii() else 8)}


@needs_shared
def test_no_sentence_of_the_labelled_sample_is_trained_on():
    with (CASES / "signals.csv").open(encoding="utf-8-sig", newline="") as file:
        samples = long_sentences("\n".join(row["text"] for row in csv.DictReader(file)))
    # Only a count, so that a failure shows no held-out text.
    shared = len(samples & long_sentences("\n".join(example.text for example in examples())))
    assert shared == 0
