"""Which exclusions a case's facts trigger, and what legal has said of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from domain.names import code_key, ticket_key
from domain.sla.facts import CaseFacts, Contract, ExclusionState
from domain.sla.results import Exemption, TriggeredExclusion
from domain.sla.terms import Exclusion

_WEIGHT: dict[Exemption, int] = {"no": 0, "yes": 1, "pending_legal": 2}


def triggered(
    case: CaseFacts, contract: Contract, metric: str | None = None, subject: str | None = None
) -> list[TriggeredExclusion]:
    """For the ticket or outage `subject`, or else for the case as a whole."""
    key = ticket_key(subject or "")
    exclusion_states = {code_key(name): ExclusionState(name) for name in case.raised}
    exclusion_states |= {
        code_key(name): ExclusionState(name, ruling) for name, ruling in case.rulings.items()
    }
    exclusion_states |= {code_key(state.exclusion): state for state in case.exclusion_states.get(key, ())}
    raised = set(map(code_key, case.raised))
    former = [*case.former_channels.get("", ()), *case.former_channels.get(key, ())]
    found: dict[str, TriggeredExclusion] = {}
    for exclusion, terms in _exclusions(contract, exclusion_states):
        name = code_key(exclusion.id)
        if name in found or (metric and exclusion.metrics and metric not in exclusion.metrics):
            continue
        state = exclusion_states.get(name)
        ruling = state.ruling if state else None
        channel = _unauthorized(exclusion, case.channels) if terms is contract else None
        # A ruling that it applies, or a question that waits for one, needs no other trigger.
        is_held = state is not None and (ruling is None or ruling.applies)
        if channel or is_held or name in raised or _unauthorized(exclusion, former):
            found[name] = TriggeredExclusion(
                id=exclusion.id,
                clause=exclusion.clause,
                channel=channel,
                state="pending_legal" if ruling is None else "yes" if ruling.applies else "no",
                ruling_position=ruling.position if ruling else None,
                relayed=bool(ruling and ruling.relayed),
                contract_position=terms.position,
            )
    return list(found.values())


def exemption(exclusions: list[TriggeredExclusion]) -> Exemption:
    """One exclusion that applies settles it, whatever else is pending."""
    states = {exclusion.state for exclusion in exclusions}
    return "yes" if "yes" in states else "pending_legal" if "pending_legal" in states else "no"


def summed_up(by_subject: Mapping[str, Sequence[TriggeredExclusion]]) -> dict[str, TriggeredExclusion]:
    """Each exclusion once. Where tickets differ, what waits for legal comes first, and then what applies."""
    found: dict[str, list[tuple[str, TriggeredExclusion]]] = {}
    for subject, exclusions in by_subject.items():
        for exclusion in exclusions:
            found.setdefault(code_key(exclusion.id), []).append((subject, exclusion))
    whole = {}
    for name, pairs in found.items():
        first = max((exclusion for _, exclusion in pairs), key=lambda exclusion: _WEIGHT[exclusion.state])
        alike = tuple(subject for subject, exclusion in pairs if exclusion.state == first.state)
        whole[name] = first if len(alike) == len(by_subject) else first.model_copy(update={"tickets": alike})
    return whole


def _exclusions(
    contract: Contract, exclusion_states: dict[str, ExclusionState]
) -> Iterator[tuple[Exclusion, Contract]]:
    """The contract's, and those that an amendment has dropped or narrowed since they came to hold."""
    yield from ((exclusion, contract) for exclusion in contract.terms.exclusions)
    for name, state in exclusion_states.items():
        if (then := state.contract) and (state.ruling is None or state.ruling.applies):
            yield from ((one, then) for one in then.terms.exclusions if code_key(one.id) == name)


def _unauthorized(exclusion: Exclusion, channels: Iterable[str]) -> str | None:
    return next(
        (channel for channel in channels if channel.strip() and not exclusion.authorizes(channel)), None
    )
