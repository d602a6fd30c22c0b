"""Which case, file or account an entry of the access log is about."""

from contextlib import suppress
from uuid import UUID

from pydantic import BaseModel, Field

from application.audit.ports import UnreadableRecord
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from domain.accounts.account import Account
from domain.cases.case import Case
from domain.evidence import Evidence
from domain.replies.reply import Reply
from domain.streams import Stream


class Subject(BaseModel):
    case_id: UUID | None = None
    case_key: str | None = Field(default=None, description="Names are null for a role that reads no cases.")
    file_name: str | None = None
    account_name: str | None = None

    @property
    def about(self) -> str:
        names = (self.file_name, self.case_key and f"case {self.case_key}", self.account_name)
        return ", ".join(filter(None, names))


def subject_of(ledger: Reading, id: UUID | None, case_id: UUID | None = None) -> Subject:
    stream = _find(ledger, id)
    case = _find(ledger, stream.case_id if isinstance(stream, Reply) else case_id or id)
    account = _find(ledger, case.account_id) if isinstance(case, Case) else stream
    return Subject(
        case_id=case.id if isinstance(case, Case) else None,
        case_key=case.key if isinstance(case, Case) else None,
        file_name=stream.name if isinstance(stream, Evidence) else None,
        account_name=account.name if isinstance(account, Account) else None,
    )


def _find(ledger: Reading, id: UUID | None) -> Stream | None:
    if id and not ledger.caller.roles.isdisjoint(READERS):
        with suppress(UnreadableRecord):
            return next(iter(ledger.get_many(Stream, [id])), None)
    return None
