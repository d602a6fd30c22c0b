"""The default reader and a model together, as a case would have them, so that the pair can be scored."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from pydantic import ValidationError

from application.language_model.asking import as_mark, ask_about_message
from application.language_model.ports import LanguageModel
from application.readers.ports import TextReader
from domain.model_readings import FAILURES
from domain.quotations import ProposalRejected, check_proposal
from domain.signals import Marks, Party, Signal, SignalKind, Topics


@dataclass(frozen=True)
class ReaderWithModel:
    default: TextReader
    model: LanguageModel

    def read(self, text: str, party: Party | None, products: Collection[str] = ()) -> Marks:
        """Its `reader` names the model only if that gave a usable answer."""
        marks, writer = self.default.read(text, party, products), party or Party.CUSTOMER
        answers, signals = ask_about_message(self.model, text, writer), [*marks.signals]
        for proposed in answers.proposals:
            with suppress(ProposalRejected, ValidationError):
                mark = as_mark(proposed, writer, self.model.name)
                if isinstance(mark.kind, SignalKind):
                    signals.append(Signal(kind=mark.kind, quote=check_proposal(text, mark.quote)))
        name = marks.reader if answers.outcome in FAILURES else f"{marks.reader} and {self.model.name}"
        return marks.model_copy(update={"reader": name, "signals": tuple(signals)})

    def topics(self, text: str, products: Collection[str] = ()) -> Topics:
        return self.default.topics(text, products)
