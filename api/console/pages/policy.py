"""The policy, one section to a form."""

from dataclasses import replace

from fastapi import Response

from api.console.addresses import action, page
from api.console.edits import changed_in
from api.console.forms import VERSION
from api.console.policy_form import SECTIONS, Section
from api.console.visits import Screen, Visit, go_to
from application import policy
from projections.paging import WHOLE

_VERSIONS_SHOWN = 20


@page("/policy", policy.try_policy)
def policy_page(visit: Visit) -> Screen:
    current, name = policy.read_policy(visit.call), _section(visit)
    return Screen(
        "admin/policy.html",
        version=current.version,
        views=SECTIONS,
        view=name,
        section=Section(current, name),
        versions=policy.list_versions(visit.call, WHOLE).items[-_VERSIONS_SHOWN:],
    )


@action("/policy/save", policy.load_policy, policy_page)
def save_policy(visit: Visit) -> Response:
    sent, call = visit.sent, visit.call
    current, name = policy.read_policy(call), _section(visit)
    if sent[VERSION] == "0" and not current.version:
        # The defaults are no stream, so they have no version to match.
        call = replace(call, expected_versions=None)
    stated = Section(current, name).stated(changed_in(sent), sent.fields)
    saved = policy.load_policy(call, stated, sent["reason"] or None)
    return go_to("policy_page", view=name, done="policy" if saved.changed else "nothing")


def _section(visit: Visit) -> str:
    name = visit.sent["section"] or visit.asked("view")
    return name if name in SECTIONS else SECTIONS[0]
