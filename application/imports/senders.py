"""Finds the account that a sender belongs to."""

from uuid import UUID

from application.ledger.reading import Reading
from domain.accounts.identifiers import domain_of, is_phone
from domain.accounts.mail_domains import is_free_mail, with_parents
from projections.indexes.accounts import accounts_with, holders

_MAX_GUESSES = 5


def account_of_address(ledger: Reading, address: str | None) -> UUID | None:
    """The one account with this contact, else the one whose stated domain it is at."""
    if not address or _is_no_customers(ledger, address):
        return None
    found = accounts_with(ledger.db, "phone" if is_phone(address) else "email", address)
    for domain in _own_domains(address):
        found = found or holders(ledger.db, {("domain", domain)})
    return found[0] if len(found) == 1 else None


def guessed_accounts(ledger: Reading, address: str | None) -> list[UUID]:
    """Those that share this contact, else those with a contact at its domain. Only a person acts on them."""
    if not address or _is_no_customers(ledger, address):
        return []
    found = accounts_with(ledger.db, "phone" if is_phone(address) else "email", address)
    for domain in _own_domains(address):
        found = found or holders(ledger.db, {("domain", domain), ("guess", domain)})
    # So many customers at one domain make it a provider's.
    return found if len(found) <= _MAX_GUESSES else []


def _is_no_customers(ledger: Reading, address: str) -> bool:
    domain = domain_of(address)
    return domain in map(str.casefold, ledger.rules.company_domains) if domain else not is_phone(address)


def _own_domains(address: str) -> list[str]:
    return [] if is_free_mail(domain := domain_of(address)) else with_parents(domain)
