"""Keeps webhooks away from the network that we run in, unless the operator allows a destination."""

import re
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import quote, urlsplit

from application.subscriptions.ports import DestinationNotAllowed
from domain.refusals import InvalidInput

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Sequence[str]]
"""Gives a name's addresses, or raises `OSError`."""

_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Python calls parts of these global: protocol assignments, and Azure's host agent.
_ALSO_INTERNAL = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))


@dataclass(frozen=True)
class Endpoint:
    """A URL, taken apart once, so that what is checked is what is connected to."""

    scheme: str
    host: str
    port: int
    target: str

    @classmethod
    def parse(cls, url: str) -> "Endpoint":
        try:
            parts = urlsplit(url)
            host, port = _plain_host(parts.hostname or ""), parts.port
            is_sound = (
                parts.scheme in {"http", "https"} and port != 0 and url.isprintable() and " " not in url
            )
        except ValueError:
            is_sound = False
        if not is_sound:
            raise InvalidInput("must be an http or https URL, such as https://billing.example/hooks", "url")
        if "@" in parts.netloc:
            raise InvalidInput("must hold no user or password; the signature proves who is calling", "url")
        target = quote((parts.path or "/") + (f"?{parts.query}" if parts.query else ""), "%/?:@!$&'()*+,;=[]")
        return cls(parts.scheme, host, port or (443 if parts.scheme == "https" else 80), target)

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if (self.scheme, self.port) in {("http", 80), ("https", 443)} else f"{host}:{self.port}"


@dataclass(frozen=True)
class AllowList:
    names: frozenset[str] = frozenset()
    networks: tuple[IPv4Network | IPv6Network, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "AllowList":
        names, networks = set(), []
        for item in text.replace(",", " ").split():
            try:
                if "/" in item or _literal(item):
                    networks.append(ip_network(item, strict=False))
                else:
                    names.add(_plain_host(item))
            except ValueError:
                raise ValueError(
                    f"{item!r} is not a host name, an address or a network like 10.2.0.0/16"
                ) from None
        return cls(frozenset(names), tuple(networks))

    def permits(self, host: str, address: Address) -> bool:
        """A name on the list never opens link-local addresses, where clouds serve their credentials."""
        address = _unwrapped(address)
        if is_public(address) or any(address in network for network in self.networks):
            return True
        return host in self.names and not (address.is_link_local or address.is_multicast)


@dataclass(frozen=True)
class Guard:
    allowed: AllowList
    resolve: Resolver

    def addresses(self, host: str) -> list[str]:
        """Connect to one of these, never to the name, which may resolve to something else a moment later."""
        literal = _literal(host)
        found = [literal] if literal else [ip_address(address) for address in self.resolve(host)]
        if not all(self.allowed.permits(host, address) for address in found):
            raise DestinationNotAllowed(
                f"{host} is a private, loopback or link-local destination; "
                "to allow it, add it to CASELEDGER_FEED_ALLOWED_HOSTS",
                "url",
            )
        return list(dict.fromkeys(map(str, found)))


def system_resolver(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    if isinstance(address, IPv6Address):
        return address in _GLOBAL_UNICAST and address.is_global and not (address.sixtofour or address.teredo)
    return (
        address.is_global and not address.is_multicast and not any(address in net for net in _ALSO_INTERNAL)
    )


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        return IPv4Address(address.packed[-4:])
    return address


def _literal(host: str) -> Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _plain_host(host: str) -> str:
    if _literal(host) and "%" not in host:
        return host
    name = host.encode("idna").decode().lower().removesuffix(".")
    if len(name) > 253 or not _NAME.fullmatch(name):
        raise ValueError("not a host name")
    return name
