"""Finds signals: one logistic regression for each kind, over the passages that the kind's gate admits."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from adapters.signals.features import Passage
from adapters.signals.gates import GATES
from adapters.signals.sentences import Sentence
from domain.signals import Party, SignalKind

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# These are log-odds. The threshold is below even because the gates have turned most passages away.
THRESHOLD = -0.8
_RULE_BONUS = 1.5
_DOUBT_PENALTY = 2.0
_CAUTION = {SignalKind.SARCASM: 0.5}  # sincere praise is far commoner in real mail than in training
_SHORT_MESSAGE = 3

Weights = Mapping[str, Mapping[str, float]]


@cache
def shipped_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return weights


def score(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return sum(weights[name] * value for name, value in features.items() if name in weights)


def confidence(kind: SignalKind, passage: Passage, weights: Weights) -> float:
    """The rules know words that training never met, so they get a say beyond their learnt weight."""
    bonus = _RULE_BONUS if kind in passage.ruled else 0.0
    penalty = _DOUBT_PENALTY if GATES[kind].is_doubted(passage.around) else 0.0
    return score(weights[kind], passage.features) + bonus - penalty - _CAUTION.get(kind, 0.0)


def passages(sentences: Sequence[Sentence], party: Party | None) -> dict[range, Passage]:
    """Each sentence and each pair; a short message is also read whole."""
    spans = [range(start, start + size) for size in (1, 2) for start in range(len(sentences) - size + 1)]
    if len(sentences) == _SHORT_MESSAGE:
        spans.append(range(_SHORT_MESSAGE))
    return {span: Passage(sentences, span, party) for span in spans}


def signalled(
    candidates: Mapping[range, Passage], weights: Weights, limit: int = 1
) -> Iterator[tuple[SignalKind, Passage]]:
    """The shortest passages that carry each kind, in the text's order and without overlap."""
    length = max((span.stop for span in candidates), default=0)
    # A long text gives more chances to be wrong, so each of its passages must be surer.
    threshold = THRESHOLD + min(2.0, math.log(max(1.0, length / _SHORT_MESSAGE)))
    for kind, gate in GATES.items():
        taken: set[int] = set()
        found: list[range] = []
        for span, passage in candidates.items():
            if (
                taken.isdisjoint(span)
                and gate.admits(passage.sentences, passage.party)
                and confidence(kind, passage, weights) > threshold
            ):
                taken.update(span)
                found.append(span)
                if len(found) == limit:
                    break
        yield from ((kind, candidates[span]) for span in sorted(found, key=lambda span: span.start))
