from uuid import UUID

from domain.events import Event, Source
from domain.model import Code, Personal


class LegalGuidanceReceived(Event, name="case.legal_guidance_received"):
    guidance_id: UUID
    summary: Personal
    author: Personal | None = None
    exclusion: Code | None = None
    exclusion_applies: bool | None = None
    fault_confirmed: bool | None = None
    relayed: bool = False
    """An operator entered it on legal's behalf."""
    undated: bool = False
    """It was relayed with no date, or with one that lies ahead."""
    source: Source | None = None
    tickets: tuple[Code, ...] = ()
    """The tickets and outages that the ruling covers, if not the whole case."""
    answers: tuple[UUID, ...] | None = None
    """The questions that it answers, if it names them."""

    @property
    def ruled(self) -> str | None:
        """The exclusion that it rules on."""
        return None if self.exclusion_applies is None else self.exclusion

    def describe(self) -> str:
        rulings = []
        if self.exclusion_applies is not None:
            verdict = "applies" if self.exclusion_applies else "does not apply"
            scope = f" to {', '.join(self.tickets)}" if self.tickets else ""
            rulings.append(f"exclusion {self.exclusion} {verdict}{scope}")
        if self.fault_confirmed is not None:
            rulings.append(f"product fault {'confirmed' if self.fault_confirmed else 'not confirmed'}")
        heading = "Legal guidance relayed" if self.relayed else "Legal guidance received"
        return f"{heading} ({'; '.join(rulings)})" if rulings else heading

    def excerpt(self) -> str:
        return self.summary


class ExclusionRaised(Event, name="case.exclusion_raised"):
    """A person says that the facts trigger an exclusion which no rule can detect."""

    exclusion: Code
    reason: Personal

    def describe(self) -> str:
        return f"Exclusion {self.exclusion} raised"

    def excerpt(self) -> str:
        return self.reason
