"""Leaves a ledger as a release did that took an equal id or hash for one record."""

from uuid import UUID

from application.ledger.callers import Caller
from application.ledger.use_cases import Call, Receipt, command
from domain.actors import Role
from domain.cases.case import Case
from domain.streams import Stream


def file_under_both(ledger, stream_id, case):
    _link(Call(ledger, Caller.system("test")), UUID(stream_id), UUID(case.rpartition("/")[2]))


@command(Role.SYSTEM)
def _link(tx, stream_id, case_id) -> Receipt:
    stream = tx.get(Stream, stream_id)
    stream.link(*tx.get(Case, case_id).filing, by=tx.by)
    tx.save(stream)
    return Receipt(id=stream_id)
