"""Mail domains. No list of providers is whole, so one is an account's only when somebody says so."""

import re

from domain.refusals import InvalidInput

# With a path, it is a page on someone else's site.
_SITE = re.compile(r"(?:https?://|@)?(?:www\.)?((?:[\w-]{1,63}\.){1,6}\w{2,24})\.?/?", re.IGNORECASE)
_REGISTRY = re.compile(r"(?:com?|net|org|gov|edu|ac|ne|or)\.\w\w")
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
    163.net 263.net 88.com optusnet.com.au xtra.co.nz sympatico.ca talktalk.net ntlworld.com online.no
    """.split()  # noqa: SIM905
)
_FREE_IN_EVERY_COUNTRY = re.compile(
    r"(gmail|yahoo|hotmail|outlook|live|gmx|yandex|aol)\.((co|com|ne)\.)?(\w{2,3}|example|test)"
)


def is_free_mail(domain: str) -> bool:
    """Anyone can have an address there, so two that share it have nothing else in common."""
    return any(one in _FREE_DOMAINS or _FREE_IN_EVERY_COUNTRY.fullmatch(one) for one in with_parents(domain))


def domain_in(written: str) -> str | None:
    """`oak.example`, from that, `@oak.example` or `https://www.oak.example/`."""
    site = _SITE.fullmatch(written.strip())
    return site[1].casefold() if site and not _REGISTRY.fullmatch(site[1].casefold()) else None


def own_domain(written: str, field: str) -> str:
    """Refuses what cannot be one customer's."""
    if (domain := domain_in(written)) is None:
        raise InvalidInput(f"{written[:100]!r} is not a mail domain such as oak.example", field)
    if is_free_mail(domain):
        raise InvalidInput(f"anyone can have an address at {domain}; add the address as a contact", field)
    return domain


def with_parents(domain: str) -> list[str]:
    labels = domain.split(".")[-8:]
    parents = (".".join(labels[start:]) for start in range(len(labels) - 1))
    return [parent for parent in parents if not _REGISTRY.fullmatch(parent)]


def label_of(domain: str) -> str:
    """The `oak` of `mail.oak.co.uk`."""
    return (with_parents(domain) or [domain])[-1].partition(".")[0]
