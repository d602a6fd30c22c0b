"""Trains weights.json on the messages under training/. Run it after changing them, a rule or the vocabulary.

python -m adapters.signals.train [--folds 5]
"""

import argparse
import json
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from adapters.signals.model import GATES, WEIGHTS_FILE, Passage, Weights, passages, score, signalled
from adapters.signals.sentences import own_sentences
from domain.signals import Party, SignalKind

_EPOCHS = 6
_RATE = 0.07
_DROPOUT = 0.1
_SMALLEST_WEIGHT = 0.02

Case = tuple[dict[str, float], bool]


@dataclass(frozen=True)
class Example:
    text: str
    kinds: frozenset[SignalKind]
    passages: dict[range, Passage]


def examples() -> Iterator[Example]:
    for path in sorted(Path(__file__).with_name("training").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                party, *kinds = line.strip("[]").split()
            elif line and not line.startswith("#"):
                spans = passages(own_sentences(line), Party(party))
                yield Example(line, frozenset(map(SignalKind, kinds)), spans)


def train(messages: Sequence[Example]) -> Weights:
    return {kind.value: _fit(list(_cases(messages, kind))) for kind in SignalKind}


def _cases(messages: Sequence[Example], kind: SignalKind) -> Iterator[Case]:
    """No part of a message without the signal has it; of one with it, only the whole is known to."""
    for message in messages:
        parts = list(message.passages.values())
        for part in parts[-1:] if kind in message.kinds else parts:
            if any(part.party in rule.speakers for rule in GATES[kind].rules):
                yield part.features, kind in message.kinds


def _fit(cases: list[Case]) -> dict[str, float]:
    """AdaGrad. Dropping features at random keeps a message from being learnt by one rare word."""
    chance = random.Random(0)
    weights: defaultdict[str, float] = defaultdict(float)
    squares: defaultdict[str, float] = defaultdict(lambda: 1.0)
    for _ in range(_EPOCHS):
        chance.shuffle(cases)
        for features, label in cases:
            kept = {
                name: value / (1 - _DROPOUT) for name, value in features.items() if chance.random() > _DROPOUT
            }
            error = label - (1 + math.tanh(score(weights, kept) / 2)) / 2
            for name, value in kept.items():
                squares[name] += error * error
                weights[name] += _RATE * error * value / math.sqrt(squares[name])
    return {
        name: round(weight, 2) for name, weight in sorted(weights.items()) if abs(weight) >= _SMALLEST_WEIGHT
    }


def cross_validate(messages: Sequence[Example], folds: int) -> tuple[float, float]:
    """Precision and recall, each message being judged by weights that were trained without it."""
    counts: Counter[str] = Counter()
    for fold in range(folds):
        weights = train([message for index, message in enumerate(messages) if index % folds != fold])
        for message in messages[fold::folds]:
            found = {kind for kind, _ in signalled(message.passages, weights)}
            counts.update(right=len(found & message.kinds), found=len(found), expected=len(message.kinds))
    return counts["right"] / counts["found"], counts["right"] / counts["expected"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int, help="cross-validate, and write nothing")
    folds = parser.parse_args().folds
    messages = list(examples())
    if folds:
        precision, recall = cross_validate(messages, folds)
        print(f"{len(messages)} messages: precision {precision:.2f}, recall {recall:.2f}")
    else:
        WEIGHTS_FILE.write_text(json.dumps(train(messages), ensure_ascii=False, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()
