"""Finds the account that a mail address belongs to."""

import re
from uuid import UUID

from application.imports.ports import website_alias
from application.intake.parties import domain_of
from application.ledger.reading import Reading
from domain.accounts.account import Account
from projections.indexes.accounts import accounts_with

_FREE_DOMAINS = frozenset(
    """gmail.com googlemail.com msn.com ymail.com rocketmail.com icloud.com me.com mac.com aol.com aim.com
    proton.me protonmail.com protonmail.ch pm.me tuta.io tuta.com tutanota.com fastmail.com fastmail.fm
    hey.com zoho.com zohomail.com duck.com mail.com email.com usa.com mailbox.org posteo.de web.de
    t-online.de freenet.de orange.fr wanadoo.fr free.fr sfr.fr laposte.net libero.it virgilio.it
    alice.it seznam.cz wp.pl o2.pl onet.pl interia.pl bluewin.ch telenet.be ziggo.nl btinternet.com
    sky.com virginmedia.com mail.ru inbox.ru list.ru bk.ru ya.ru rambler.ru ukr.net comcast.net
    verizon.net att.net sbcglobal.net bellsouth.net cox.net charter.net earthlink.net shaw.ca rogers.com
    bigpond.com uol.com.br bol.com.br terra.com.br telefonica.net qq.com foxmail.com 163.com 126.com
    yeah.net 139.com 189.cn sina.com sina.cn sina.com.cn sohu.com aliyun.com tom.com 21cn.com hinet.net
    naver.com daum.net hanmail.net docomo.ne.jp ezweb.ne.jp softbank.ne.jp rediffmail.com appleid.com
    """.split()  # noqa: SIM905
)
_FREE_IN_EVERY_COUNTRY = re.compile(
    r"(gmail|yahoo|hotmail|outlook|live|gmx|yandex|aol)\.((co|com|ne)\.)?(\w{2,3}|example|test)"
)


def is_free_mail(domain: str) -> bool:
    """Anyone can have an address there, so two that share it have nothing else in common."""
    return any(one in _FREE_DOMAINS or _FREE_IN_EVERY_COUNTRY.fullmatch(one) for one in _with_parents(domain))


def account_of_address(ledger: Reading, address: str | None) -> UUID | None:
    """The one account with this contact, else the one with a contact or a website at its domain."""
    domain = domain_of(address)
    if not address or not domain or domain in map(str.casefold, ledger.rules.company_domains):
        return None
    found = accounts_with(ledger.db, "email", address)
    for candidate in () if is_free_mail(domain) else _with_parents(domain):
        found = found or accounts_with(ledger.db, "domain", candidate) or _with_website(ledger, candidate)
    return found[0] if len(found) == 1 else None


def _with_website(ledger: Reading, domain: str) -> list[UUID]:
    # Aliases match loosely, and oaks.example is not oak.example.
    alias = website_alias(domain)
    alike = ledger.get_many(Account, accounts_with(ledger.db, "alias", alias))
    return [account.id for account in alike if alias in account.profile.aliases]


def _with_parents(domain: str) -> list[str]:
    labels = domain.split(".")[-8:]
    return [".".join(labels[start:]) for start in range(len(labels) - 1)]
