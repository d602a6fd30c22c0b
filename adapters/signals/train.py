"""Trains weights.json. Run it after changing the vocabulary, a rule or the messages under training/.

python -m adapters.signals.train COMPLAINTS.csv

The file is an export of the CFPB's Consumer Complaint Database that holds the complaints which
training/complaints.ids lists. It needs scikit-learn, from the dev extra.
"""

import argparse
import csv
import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from adapters.signals.gates import GATES
from adapters.signals.model import WEIGHTS_FILE, Classifier, Passage, Trained, features_for, passages
from adapters.signals.sentences import own_sentences
from domain.signals import Party, SignalKind

_HERE = Path(__file__).parent
_FOLDS = 5
_LEAST_MESSAGES = 3
_SMALLEST_WEIGHT = 0.02
_PRECISION = 0.95
_WRONG_PER_COMPLAINT = 0.002


@dataclass(frozen=True)
class Example:
    text: str
    kinds: frozenset[SignalKind]
    passages: dict[range, Passage]
    is_real: bool = False
    """A real complaint's label does not say which passage earned it, so it serves only as a negative."""


@dataclass(frozen=True)
class _Case:
    message: int
    features: dict[str, float]
    carries: bool
    is_asked: bool
    """The reader would leave this passage to the model."""
    is_real: bool


def examples() -> Iterator[Example]:
    for path in sorted((_HERE / "training").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                party, *kinds = line.strip("[]").split()
            elif line and not line.startswith("#"):
                spans = passages(own_sentences(line), Party(party))
                yield Example(line, frozenset(map(SignalKind, kinds)), spans)


def complaints(export: Path) -> Iterator[Example]:
    lines = (_HERE / "training" / "complaints.ids").read_text(encoding="utf-8").splitlines()
    labels = {number: kinds for number, *kinds in (line.split() for line in lines if line[0] != "#")}
    with export.open(encoding="utf-8-sig", newline="") as file:
        texts = {
            number: row.get("Consumer complaint narrative") or row.get("text")
            for row in csv.DictReader(file)
            if (number := row.get("Complaint ID") or row.get("id")) in labels
        }
    for number, kinds in labels.items():
        if not (text := texts.get(number)):
            raise SystemExit(f"{export} lacks the narrative of complaint {number}")
        spans = passages(own_sentences(text), Party.CUSTOMER)
        yield Example(text, frozenset(map(SignalKind, kinds)), spans, is_real=True)


def inputs_digest() -> str:
    paths = sorted([*(_HERE / "vocabulary").iterdir(), *(_HERE / "training").iterdir()])
    return hashlib.sha256("".join(path.read_text(encoding="utf-8") for path in paths).encode()).hexdigest()


def train(messages: Sequence[Example], kind: SignalKind) -> Classifier:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GroupKFold, cross_val_predict

    cases = list(_cases(messages, kind))
    # A word of one or two messages teaches nothing general, and may be somebody's name.
    seen = Counter(name for _, name in {(case.message, name) for case in cases for name in case.features})
    vectorizer = DictVectorizer()
    rows = vectorizer.fit_transform(
        {name: value for name, value in case.features.items() if seen[name] >= _LEAST_MESSAGES}
        for case in cases
    )
    labels = [case.carries for case in cases]
    model = LogisticRegression(C=0.5, max_iter=1000)
    groups = [case.message for case in cases]
    scores = cross_val_predict(
        model, rows, labels, groups=groups, cv=GroupKFold(_FOLDS), method="decision_function"
    )
    model.fit(rows, labels)
    threshold = _threshold(cases, scores, GATES[kind].sureness, sum(message.is_real for message in messages))
    weights = zip(vectorizer.feature_names_, model.coef_[0], strict=True)
    return Classifier(
        threshold=round(threshold - model.intercept_[0], 2),
        weights={name: round(weight, 2) for name, weight in weights if abs(weight) >= _SMALLEST_WEIGHT},
    )


def _cases(messages: Sequence[Example], kind: SignalKind) -> Iterator[_Case]:
    """No part of a message without the signal has it; of one with it, only the whole is known to."""
    gate = GATES[kind]
    for number, message in enumerate(messages):
        carries, parts = kind in message.kinds, list(message.passages.values())
        if carries and message.is_real:
            continue
        for part in parts[-1:] if carries else parts:
            if any(part.party in rule.speakers for rule in gate.rules):
                is_asked = gate.admits(part.sentences, part.party) and not gate.is_outright(
                    part.sentences, part.around, part.party
                )
                if is_asked or not message.is_real:
                    yield _Case(number, features_for(kind, part), carries, is_asked, message.is_real)


def _threshold(cases: Sequence[_Case], scores: Sequence[float], sureness: float, real: int) -> float:
    """The lowest score at which messages that the model had not seen are seldom marked wrongly."""
    asked = [(score, case) for score, case in zip(scores, cases, strict=True) if case.is_asked]
    threshold = math.log(sureness / (1 - sureness))
    while True:
        marked = {case.message: case for score, case in asked if score > threshold}.values()
        wrong = [case for case in marked if not case.carries]
        is_precise = len(wrong) <= (1 - _PRECISION) * len(marked)
        if is_precise and sum(case.is_real for case in wrong) <= _WRONG_PER_COMPLAINT * real:
            return threshold
        threshold += 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("complaints", type=Path)
    messages = [*complaints(parser.parse_args().complaints), *examples()]
    kinds = {kind: train(messages, kind) for kind, gate in GATES.items() if gate.rules}
    WEIGHTS_FILE.write_text(
        Trained(inputs=inputs_digest(), kinds=kinds).model_dump_json(indent=0) + "\n", "utf-8"
    )


if __name__ == "__main__":
    main()
