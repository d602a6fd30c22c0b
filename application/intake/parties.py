"""Who a mail is from, where the file does not say."""

import re
from collections.abc import Collection

from application.intake.rows import MessageRow
from domain.accounts.account import Account
from domain.names import name_key, words
from domain.signals import Party

_SHORTEST_NAME = 4
_TITLE = re.compile(r"^(?:mr|mrs|ms|miss|dr|prof)\b\.? *|(?:先生|女士|经理|总)$", re.I)


def domain_of(address: str | None) -> str:
    return address.rpartition("@")[2].casefold() if address and "@" in address else ""


def party_of(row: MessageRow, company_domains: Collection[str], account: Account | None = None) -> Party:
    """Staff write from the company's domains, or to colleagues alone. Anyone else is the customer."""
    if row.party:
        return row.party
    domain = domain_of(row.sender)
    if domain not in map(str.casefold, company_domains):
        is_internal = domain and {domain_of(address) for address in row.recipients} == {domain}
        if company_domains or not is_internal or (account and writes_for(account, row)):
            return Party.CUSTOMER
    mailbox = words((row.sender or "").rpartition("@")[0])
    return next((party for party in Party if party in mailbox and party is not Party.CUSTOMER), Party.SUPPORT)


def writes_for(account: Account, row: MessageRow) -> bool:
    """The sender is a known contact, or writes from a domain that is named like the account."""
    if account.contact_for(row.author, row.sender):
        return True
    label, name = name_key(domain_of(row.sender).partition(".")[0]), name_key(account.name)
    return min(len(label), len(name)) >= _SHORTEST_NAME and (name.startswith(label) or label.startswith(name))


def is_contact(account: Account, written: str | None) -> bool:
    """Helpdesks name a ticket's customer by the person, the address or both: "Dr Ada Byrne <ada@…>"."""
    name, _, address = (written or "").rstrip("> ").partition("<")
    if address or "@" in name:
        return account.contact_for(None, (address or name).strip()) is not None
    return account.contact_for(_TITLE.sub("", name), None) is not None
