"""Who a mail is from, where the file does not say."""

from collections.abc import Collection

from application.readers.rows import MessageRow
from domain.accounts.account import Account
from domain.accounts.identifiers import domain_of, same_phone
from domain.accounts.mail_domains import is_free_mail, with_parents
from domain.accounts.sameness import customer_of, is_named_like
from domain.names import untitled, words
from domain.signals import Party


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
    """For mail on the account's own case: from a contact, from its domain, or from one named like it."""
    if account.contact_for(row.author, row.sender):
        return True
    domain = domain_of(row.sender)
    if account.is_person or is_free_mail(domain):
        return False
    return is_named_like(domain, account.name) or not set(account.domains).isdisjoint(with_parents(domain))


def is_contact(account: Account, written: str | None, reached_at: str | None = None) -> bool:
    """Helpdesks name a ticket's customer by the person, the address or both: "Dr Ada Byrne <ada@…>"."""
    name, _, address = (written or "").rstrip("> ").partition("<")
    if address or "@" in name:
        return account.contact_for(None, (address or name).strip()) is not None
    if reached_at and "@" not in reached_at:
        # A phone tells two consumers apart. A firm's contact may well call from another.
        phones = customer_of(account).phones if account.is_person else ()
        if phones and not any(same_phone(reached_at, phone) for phone in phones):
            return False
        reached_at = None
    return any(account.contact_for(spelling, reached_at) for spelling in (name, untitled(name)))
