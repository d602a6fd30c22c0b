"""Reading and changing the policy."""

from collections.abc import Mapping
from copy import deepcopy
from datetime import date, datetime
from typing import Any
from uuid import UUID

from pydantic import Field, ValidationError

from application.ledger.callers import ADMINS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Upserted, View, command, query
from domain.actors import Role
from domain.authority.rules import Amounts, CompensationRules, exact_money
from domain.cases.escalations import LEGAL, MANAGER
from domain.money import parse_unit
from domain.names import as_id
from domain.policy.deadlines import DeadlineRules
from domain.policy.policy import POLICY_ID, Policy, PolicyChanged, changes_between, overlaid
from domain.policy.rules import Rules
from domain.principals import Principal
from domain.refusals import InvalidInput
from projections.indexes.principals import names_of, principal_named
from projections.paging import Page, Window

_RESERVED_DESKS = frozenset({MANAGER, LEGAL, "all"})


class PolicyView(View):
    version: int = Field(description="0 until an admin first changes the defaults.")
    rules: Rules
    members: dict[UUID, str] = Field(description="The names of the desks' members.")


class PolicyVersion(View):
    version: int
    position: int
    recorded_at: datetime
    changed_by: UUID | None
    changed: tuple[str, ...]
    reason: str | None


class PolicyReceipt(Upserted):
    changed: tuple[str, ...] = Field(examples=[["compensation.limits.agent.USD"]])


@query(*READERS, Role.ADMIN)
def read_policy(ledger: Reading) -> PolicyView:
    policy, desks = ledger.find(Policy, POLICY_ID), ledger.rules.compensation.desks
    names = names_of(ledger.db, (member for desk in desks.values() for member in desk.members))
    members = {id: name for id, name in names.items() if id}
    return PolicyView(version=policy.version if policy else 0, rules=ledger.rules, members=members)


@query(*READERS, Role.ADMIN)
def list_versions(ledger: Reading, window: Window) -> Page[PolicyVersion]:
    policy = ledger.find(Policy, POLICY_ID)
    versions = [
        PolicyVersion(
            version=entry.originator_version,
            position=entry.position,
            recorded_at=entry.recorded_at,
            changed_by=entry.actor.principal_id,
            changed=entry.event.changed,
            reason=entry.event.reason,
        )
        for entry in (policy.entries(PolicyChanged) if policy else ())
    ]
    return window.of_items(versions)


@query(*ADMINS)
def try_policy(ledger: Reading, stated: Mapping[str, Any], replace: bool = False) -> tuple[str, ...]:
    """The settings that loading it would change."""
    return changes_between(ledger.rules, _understood(ledger, stated, replace))


@command(*ADMINS, area="policy")
def load_policy(
    tx: Transaction, stated: Mapping[str, Any], reason: str | None = None, replace: bool = False
) -> PolicyReceipt:
    """A setting that is left out keeps its value, or with `replace` returns to its default."""
    if policy := tx.find(Policy, POLICY_ID):
        tx.about(policy)
    rules = _understood(tx, stated, replace)
    if not (changed := changes_between(tx.rules, rules)):
        return PolicyReceipt(id=POLICY_ID, outcome="unchanged", changed=())
    change = PolicyChanged(rules=rules, changed=changed, reason=reason)
    if policy:
        policy.record(change, tx.by)
    tx.save(policy or tx.about(Policy.start(change, tx.by, id=POLICY_ID)))
    return PolicyReceipt(id=POLICY_ID, outcome="updated", changed=changed)


def _understood(ledger: Reading, stated: Mapping[str, Any], replace: bool) -> Rules:
    """The strict checks live here, because stored versions are validated again on every load."""
    document = deepcopy(dict(stated))
    for name, desk in _mapping(document, "compensation", "desks").items():
        if isinstance(desk, dict) and isinstance(members := desk.get("members"), list):
            place = f"compensation.desks.{name}.members"
            desk["members"] = [_manager(ledger, str(member), place) for member in members]
    try:
        rules = Rules.model_validate(document if replace else overlaid(ledger.rules, document))
    except ValidationError as error:
        problem = error.errors(include_url=False)[0]
        unknown = problem["type"] == "extra_forbidden"
        cause = "is not a known setting" if unknown else problem["msg"].removeprefix("Value error, ")
        raise InvalidInput(cause, ".".join(str(step) for step in problem["loc"] if step != "[key]")) from None
    _check_amounts(rules.compensation, _mapping(document, "compensation"))
    _check_desks(rules.compensation)
    _check_deadlines(rules.deadlines, ledger.now.year)
    return rules


def _check_deadlines(rules: DeadlineRules, year: int) -> None:
    choices = f"is not among the policy's presets: {', '.join(rules.presets) or 'none'}"
    for name, preset in rules.presets.items():
        try:
            preset.due_after(date(year, 1, 1))
        except ValueError as error:
            raise InvalidInput(str(error), f"deadlines.presets.{name}.country") from None
        for field in ("extends_to", "summary"):
            if (other := getattr(preset, field)) and other not in rules.presets:
                raise InvalidInput(f"{other!r} {choices}", f"deadlines.presets.{name}.{field}")
    for name in rules.automatic:
        if rules.id_of(name) is None:
            raise InvalidInput(f"{name!r} {choices}", "deadlines.automatic")


def _mapping(document: Any, *path: str) -> dict[str, Any]:
    for step in path:
        document = document.get(step) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def _manager(ledger: Reading, member: str, place: str) -> UUID:
    id = as_id(member) or principal_named(ledger.db, member)
    principal = ledger.find(Principal, id) if id else None
    if principal is None or Role.MANAGER not in principal.roles:
        raise InvalidInput(f"{member!r} is not the name or id of a principal with the role manager", place)
    return principal.id


def _check_amounts(rules: CompensationRules, stated: dict[str, Any]) -> None:
    tables: dict[tuple[str, ...], Amounts] = {("ceilings",): rules.ceilings}
    tables |= {("limits", role): table for role, table in rules.limits.items()}
    tables |= {("desks", name, "ceilings"): desk.ceilings for name, desk in rules.desks.items()}
    for path, amounts in tables.items():
        place = ".".join(("compensation", *path))
        units = [parse_unit(name) for name, amount in _mapping(stated, *path).items() if amount is not None]
        for unit, amount in amounts.items():
            exact_money(amount, unit, f"{place}.{unit}")
            if units.count(unit) > 1:
                raise InvalidInput(f"gives {unit} twice, in two spellings", place)


def _check_desks(rules: CompensationRules) -> None:
    for name, desk in rules.desks.items():
        place = f"compensation.desks.{name}"
        if name.casefold() in _RESERVED_DESKS:
            raise InvalidInput("is the name of a built-in queue; choose another", place)
        if not desk.members:
            raise InvalidInput("needs a member, or nobody could decide its requests", f"{place}.members")
        for unit in desk.units:
            if (first := rules.desk_for(unit)) != name:
                raise InvalidInput(f"{unit} already goes to the desk {first}", f"{place}.units")
