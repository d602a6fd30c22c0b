from datetime import timedelta

from adapters.feeds.destinations import AllowList, Guard, system_resolver
from api.setting_values import parsed
from api.settings import Settings
from application.feeds.ports import Patience, Webhooks
from application.ledger.ledger import Ledger

_YEAR_SECONDS = 365 * 86_400


def wire(ledger: Ledger, settings: Settings) -> None:
    guard = Guard(parsed(settings, "FEED_ALLOWED_HOSTS", AllowList.parse), system_resolver)
    timeout = min(settings.number("FEED_TIMEOUT", 15) or 15, 120)
    give_up_after = timedelta(seconds=min(settings.number("FEED_GIVE_UP_SECONDS", 3 * 86_400), _YEAR_SECONDS))
    ledger.ports.provide(Webhooks, lambda: _webhooks(guard, timeout))
    ledger.ports.provide(Patience, lambda: Patience(give_up_after))


def _webhooks(guard: Guard, timeout: float) -> Webhooks:
    from adapters.feeds.webhooks import HttpWebhooks

    return HttpWebhooks(guard, timeout)
