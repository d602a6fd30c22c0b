"""Alerts about what looks like legal's word, or like an exclusion's trigger, and is not."""

from collections.abc import Iterator

from domain.cases.legal import Guidance, Legal, replaces
from domain.cases.reviews import Severity
from domain.moments import instant
from domain.signals import CueKind, Party
from projections.channels import channels_in
from projections.findings.finding import Alert, cited, warned
from projections.findings.sources import Sources


def suggested_ruling(sources: Sources) -> Iterator[Alert]:
    """Guidance recorded after the remark has answered it."""
    dossier = sources.dossier
    guidance = Legal.of(dossier.case).guidance
    ruled_at = max((entry.position for entry in guidance), default=0)
    ruled_on = max((instant(entry.occurred_at) for entry in guidance), default=None)
    pending = any(exclusion.state == "pending_legal" for exclusion in dossier.sla.exclusions)
    awaited = dossier.suggested_rulings
    remarks = [
        said
        for said in sources.saying(CueKind.RULING_SUGGESTED)
        if pending
        or not ruled_on
        or (awaited and said.party is Party.LEGAL)
        or (said.entry.position > ruled_at and instant(said.entry.occurred_at) > ruled_on)
    ]
    from_legal = awaited or any(said.party is Party.LEGAL for said in remarks)
    if remarks or awaited:
        yield warned(
            "ruling_suggested",
            Severity.HIGH if from_legal else Severity.MEDIUM,
            "A message from legal suggests a ruling. It counts only once it is recorded as guidance."
            if from_legal
            else "A message or file suggests a legal ruling. Only guidance that legal records counts.",
            sources.quoting(remarks, CueKind.RULING_SUGGESTED),
        )


def outdated_guidance(sources: Sources) -> Iterator[Alert]:
    """Until legal has spoken again."""
    guidance = Legal.of(sources.dossier.case).guidance
    last_word = max((entry.position for entry in guidance if not entry.event.relayed), default=0)
    outdated = [
        later
        for number, later in enumerate(guidance)
        if later.position > last_word
        and any(
            _contradicts(later, earlier) and not replaces(later, earlier) for earlier in guidance[:number]
        )
    ]
    if outdated:
        yield Alert(
            kind="outdated_guidance",
            severity=Severity.HIGH,
            message="Relayed guidance is not dated after the ruling that it contradicts, which stands.",
            evidence=cited(c for entry in outdated for c in sources.cite_position(entry.position)),
        )


def channel_from_stranger(sources: Sources) -> Iterator[Alert]:
    dossier = sources.dossier
    exclusions = [one for contract in dossier.contracts for one in contract.terms.exclusions]
    in_play = {exclusion.id for exclusion in dossier.sla.exclusions}
    mentions = [
        mention
        for mention in channels_in(stream for stream in dossier.filed if stream.id in dossier.strangers)
        if any(one.id not in in_play and not one.authorizes(mention.channel) for one in exclusions)
    ]
    if mentions:
        message = "An unknown sender names a purchase channel. If they are right, raise the exclusion."
        yield warned("channel_from_stranger", Severity.MEDIUM, message, map(sources.cite_channel, mentions))


def _contradicts(one: Guidance, other: Guidance) -> bool:
    new, old = one.event, other.event
    overlaps = not new.tickets or not old.tickets or not set(new.tickets).isdisjoint(old.tickets)
    differs = new.ruled == old.ruled and new.exclusion_applies != old.exclusion_applies
    return (overlaps and differs) or {new.fault_confirmed, old.fault_confirmed} == {True, False}
