"""What the model sees of a passage: its words, their classes alone and in pairs, and the rules that fire."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, pairwise

from adapters.signals.phrases import family
from adapters.signals.rules import CUSTOMER, SIGNAL_RULES, is_negated
from adapters.signals.sentences import Sentence
from domain.signals import Party, SignalKind

_TOKEN = re.compile(r"[a-z]+|\d+|[^\sa-z\d]")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|ly|e|s)$")
_SHAPES = ("negation", "condition", "hedge", "request", "concession", "about_customer", "irony", "relief")


class Passage:
    """One sentence, or a few in a row, and who wrote them."""

    def __init__(self, text: Sequence[Sentence], span: range, party: Party | None) -> None:
        self.sentences = text[span.start : span.stop]
        self.around = text[max(0, span.start - 1) : span.stop + 1]
        self.party = party

    @cached_property
    def features(self) -> dict[str, float]:
        """Classes and rules count for more than words, so that training leans on what carries over."""
        classes = sorted(
            {name for sentence in self.sentences for name in _classes(sentence)}
            | {"customer" if self.party in CUSTOMER else "sales" if self.party is Party.SALES else "staff"}
        )
        return {
            "@always": 2.0,
            **{word: 1.0 for sentence in self.sentences for word in _words(sentence)},
            **{f"@{name}": 2.0 for name in classes},
            **{f"@{one}+{other}": 0.5 for one, other in combinations(classes, 2)},
            **{f"@rule:{kind}": 2.5 for kind in self.ruled},
        }

    @cached_property
    def ruled(self) -> list[SignalKind]:
        return [
            kind
            for kind, rules in SIGNAL_RULES.items()
            if any(
                self.party in r.speakers and r.fires(s, self.sentences) for r in rules for s in self.sentences
            )
        ]


def _words(sentence: Sentence) -> list[str]:
    tokens = ["0" if token.isdigit() else _ENDING.sub("", token) for token in _TOKEN.findall(sentence.plain)]
    return [*tokens, *(f"{one} {other}" for one, other in pairwise(["^", *tokens, "$"]))]


def _classes(sentence: Sentence) -> set[str]:
    classes = {name for name in _SHAPES if sentence.has(name)}
    for name in family("class"):
        for match in sentence.find(f"class.{name}"):
            classes.add(f"not_{name}" if is_negated(sentence, match) else name)
    return classes | {"question"} if sentence.is_question else classes
