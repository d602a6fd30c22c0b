"""Rate limits, as token buckets in this process's memory."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address
from threading import Lock

MAX_BUCKETS = 50_000


class Buckets:
    """Each key may spend `burst` at once, and earns `per_second` back. A rate of zero is no limit."""

    def __init__(self, per_second: float, burst: float, timer: Callable[[], float] = time.monotonic) -> None:
        self.per_second, self.burst, self._timer = per_second, max(burst, 1), timer
        self._levels: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()
        self._lock = Lock()

    def spend(self, key: Hashable) -> int:
        """Gives 0, or else the seconds to wait. A refused request costs nothing, so waiting is enough."""
        if not self.per_second:
            return 0
        with self._lock:
            now = self._timer()
            level, then = self._levels.pop(key, (self.burst, now))
            level = min(self.burst, level + (now - then) * self.per_second)
            self._levels[key] = (level - 1 if level >= 1 else level, now)
            if len(self._levels) > MAX_BUCKETS:
                self._levels.popitem(last=False)
        return 0 if level >= 1 else math.ceil((1 - level) / self.per_second)


@dataclass(frozen=True)
class RateLimits:
    requests: Buckets
    """By principal, or by webhook."""
    failures: Buckets
    """Failed authentications, by `network_of` the client."""


def network_of(host: str) -> str:
    """One IPv6 client has a whole /64 to choose from."""
    try:
        address = ip_address(host)
    except ValueError:
        return host[:100]
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or address.packed[:8].hex())
    return host
