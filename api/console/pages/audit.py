"""The chain's status, the access log, and exports."""

from fastapi import Response

from api.console.addresses import action, page
from api.console.visits import Screen, Visit
from api.rest.downloads import download
from api.rest.routes.audit import export_case_bundle, export_ledger_bundle
from application.audit import verification
from application.audit.access_log import read_access_log
from application.audit.bundles import export_bundle
from application.audit.ports import Verification
from application.cases.views import read_events
from projections.paging import Window

VERIFIED_UNASKED = 5000
"""Verifying reads every event, text and file, so a longer chain waits for the button."""


def chain_status(visit: Visit) -> Verification | None:
    if visit.may("verify_chain") and not read_events(visit.call, Window(1, VERIFIED_UNASKED)).items:
        return verification.verify_ledger(visit.call, verification.Comparison())
    return None


@page("/audit", verification.verify_ledger)
def audit_page(visit: Visit) -> Screen:
    return _screen(visit, chain_status(visit))


@action("/audit/verify", verification.verify_ledger, audit_page)
def verify_chain(visit: Visit) -> Screen:
    note = visit.sent["checkpoint"]
    against = verification.Comparison(checkpoints=(f"{note}\n",) if note else ())
    return _screen(visit, verification.verify_ledger(visit.call, against))


@action("/audit/checkpoint", verification.sign_checkpoint, audit_page)
def sign_checkpoint(visit: Visit) -> Response:
    return download(verification.sign_checkpoint(visit.call).note.encode(), "checkpoint.txt", "text/plain")


@action("/audit/bundle", export_bundle, audit_page)
def export_ledger(visit: Visit) -> Response:
    return export_ledger_bundle(visit.call)


@action("/cases/{case}/bundle", export_bundle, audit_page)
def export_case(visit: Visit, case: str) -> Response:
    return export_case_bundle(visit.call, case)


def _screen(visit: Visit, chain: Verification | None) -> Screen:
    return Screen("audit.html", chain=chain, log=read_access_log(visit.call, visit.window))
