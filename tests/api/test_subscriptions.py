import os
import time
from email.utils import formatdate

import pytest
from cloudevents.core.bindings.http import HTTPMessage, from_http_event
from standardwebhooks import Webhook, WebhookVerificationError

from application.jobs import Worker
from application.subscriptions.progress import DELIVER
from tests.support.compensation import issue, propose
from tests.support.fixtures import sqlite_only
from tests.support.receiver import Receiver

TICKETS = ["case.ticket_logged"]


@pytest.fixture
def more_settings():
    return {"FEED_ALLOWED_HOSTS": "127.0.0.1"}


@pytest.fixture
def receiver():
    with Receiver() as opened:
        yield opened


class Feed:
    def __init__(self, api, receiver, **request):
        self._api, self._receiver = api, receiver
        created = api.admin.post("/subscriptions", {"url": receiver.url, **request})
        self.path, self.secret = f"/subscriptions/{created['id']}", created["secret"]

    def work(self, **later):
        """Gives the number of requests that the receiver got."""
        before = len(self._receiver.deliveries)
        self._api.ledger.clock.advance(**later)
        Worker(self._api.ledger).drain([DELIVER])
        return len(self._receiver.deliveries) - before

    def post(self, action, body=None):
        return self._api.admin.post(f"{self.path}/{action}", body)

    @property
    def view(self):
        return self._api.admin.get(self.path)

    @property
    def dead_letters(self):
        return self._api.admin.get(f"{self.path}/dead-letters")["items"]

    @property
    def tickets(self):
        return [event["data"]["ticket_id"] for event in self._receiver.accepted]


@pytest.fixture
def feed(api, receiver):
    """A feed of tickets, with T-1 and T-2 waiting."""
    feed = Feed(api, receiver, types=TICKETS)
    feed.case = api.case()
    for ticket_id in ("T-1", "T-2"):
        api.ticket(feed.case, ticket_id)
    return feed


def test_every_event_arrives_in_order_as_a_signed_cloud_event_without_personal_text(api, receiver):
    feed = Feed(api, receiver)
    start = api.position
    api.ticket(api.case(), issue="Ines says that the oven is cold")
    feed.work()

    expected = api.agent.get("/events", after=start)["items"]
    assert [(e["position"], e["type"], e["data"]) for e in receiver.accepted] == [
        (item["position"], item["type"], item["data"]) for item in expected
    ]
    for delivery in receiver.deliveries:
        Webhook(feed.secret).verify(delivery.body, delivery.headers)
        event = from_http_event(HTTPMessage(delivery.headers, delivery.body))
        assert event.get_id() == delivery.headers["webhook-id"]
        assert not any(text in delivery.body for text in (b"Ines", b"Harbour", b"The agent"))
    assert len({delivery.client_port for delivery in receiver.deliveries}) < len(expected)
    assert api.position == expected[-1]["position"]
    assert feed.work(days=1) == 0


@sqlite_only
def test_billing_can_post_a_credit_from_the_event_alone(api, receiver):
    feed = Feed(api, receiver, types=["case.compensation_issued"])
    account_id = api.account()
    case = api.case(account_id)
    offer = propose(api.manager, case, "40.50")
    issue(api.agent, case, offer)
    feed.work()
    [event] = receiver.accepted
    credit = {"compensation_id": offer["id"], "account_id": account_id, "amount": "40.50", "unit": "USD"}
    assert event["data"].items() >= (credit | {"basis": "goodwill", "schema_version": 1}).items()
    assert case == f"/cases/{event['subject']}"


def test_a_failed_event_is_retried_under_its_id_and_holds_up_the_next(api, feed, receiver):
    receiver.script += [500, 401]
    assert feed.work() == 1
    api.ticket(feed.case, "T-3")
    assert feed.work() == 0
    assert feed.work(seconds=1.3) == 1
    assert feed.work(seconds=1.3) == 0
    assert (feed.view["status"], feed.view["retrying"]["error"]) == ("retrying", "http_401")
    feed.work(seconds=1)
    assert feed.tickets == ["T-1", "T-2", "T-3"]
    assert len({(d.headers["webhook-id"], d.body) for d in receiver.deliveries[:3]}) == 1
    assert (feed.view["status"], feed.view["next_position"]) == ("active", None)


@sqlite_only
@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(feed, receiver, as_date):
    receiver.script.append(
        (429, {"Retry-After": formatdate(time.time() + 600, usegmt=True) if as_date else "600"})
    )
    assert [feed.work(), feed.work(minutes=8), feed.work(minutes=3)] == [1, 0, 2]


@sqlite_only
def test_410_disables_and_nothing_is_lost_when_it_is_enabled_again(api, feed, receiver):
    receiver.script.append(410)
    feed.work()
    api.ticket(feed.case, "T-3")
    assert (feed.work(days=9), feed.view["disabled_because"]) == (0, "gone")
    feed.post("enable")
    feed.work()
    assert feed.tickets == ["T-1", "T-2", "T-3"]


@sqlite_only
def test_a_redirect_is_a_failure_and_no_proxy_is_used(feed, receiver, monkeypatch):
    with Receiver() as elsewhere:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setitem(os.environ, name, elsewhere.url)
        receiver.script.append((307, {"Location": elsewhere.url}))
        assert feed.work() == 1
    assert (elsewhere.deliveries, feed.view["retrying"]["error"]) == ([], "http_307")


def test_an_event_that_keeps_failing_becomes_a_dead_letter_and_can_be_redelivered(api, feed, receiver):
    receiver.script += [422] * 5
    for _ in range(5):
        feed.work(days=1)
    [letter] = feed.dead_letters
    assert (letter["error"], letter["attempts"], feed.tickets) == ("http_422", 5, ["T-2"])

    api.ledger.rebuild()
    feed.post("redeliver")
    assert feed.work() == 1
    assert (feed.tickets, feed.dead_letters) == (["T-2", "T-1"], [])
    assert receiver.deliveries[-1].headers["webhook-id"] == receiver.deliveries[0].headers["webhook-id"]


@sqlite_only
def test_a_dead_endpoint_is_disabled_and_its_failures_feed_nobody(api, receiver):
    feeds = [Feed(api, receiver), Feed(api, receiver)]
    api.ticket(api.case())
    receiver.usual = 500
    for _ in range(20):
        feeds[0].work(days=1)
    assert [(f.view["disabled_because"], f.view["dead_letters"]) for f in feeds] == [("failing", 3)] * 2
    receiver.usual = 204
    feeds[0].post("enable")
    feeds[0].post("redeliver")
    feeds[0].work()
    events = api.agent.get("/events", after=receiver.deliveries[0].event["position"] - 1)["items"]
    others = [event["position"] for event in events if not event["type"].startswith("subscription.")]
    assert [event["position"] for event in receiver.accepted] == others


@sqlite_only
def test_an_admin_can_skip_the_event_that_blocks_and_only_that(api, feed, receiver):
    receiver.script.append(400)
    feed.work()
    blocking = {"position": feed.view["next_position"]}
    feed.post("skip", blocking)
    assert api.admin.refused(409, f"{feed.path}/skip", blocking)["code"] == "nothing_to_skip"
    feed.work()
    assert (feed.tickets, feed.dead_letters[0]["error"]) == (["T-2"], "http_400")


@sqlite_only
def test_only_past_events_of_its_types_can_be_redelivered(api, feed, receiver):
    waiting = feed.view["next_position"]
    for position in (0, 1, waiting, 10**9):
        api.admin.refused(422, f"{feed.path}/redeliver", {"positions": [position]})
    feed.work()
    feed.post("redeliver", {"positions": [waiting]})
    feed.work()
    assert feed.tickets == ["T-1", "T-2", "T-1"]


@sqlite_only
def test_both_secrets_sign_during_the_overlap_and_only_the_new_one_after(api, feed, receiver):
    new = feed.post("rotate-secret", {"overlap_seconds": 60})["secret"]
    feed.work()
    api.ticket(feed.case, "T-3")
    feed.work(seconds=61)
    during, _, after = receiver.deliveries
    for secret, delivery in ((feed.secret, during), (new, during), (new, after)):
        Webhook(secret).verify(delivery.body, delivery.headers)
    with pytest.raises(WebhookVerificationError):
        Webhook(feed.secret).verify(after.body, after.headers)


@sqlite_only
def test_a_secret_is_shown_once(api, receiver):
    def subscribe():
        return api.admin.request(
            "POST", "/subscriptions", {"url": receiver.url}, {"Idempotency-Key": "k"}
        ).json()

    first, retry = subscribe(), subscribe()
    assert retry == first | {"secret": None}
    events = api.auditor.request("GET", "/events").text
    assert first["secret"] not in events + api.admin.request("GET", "/subscriptions").text
    assert receiver.url not in events


@sqlite_only
def test_a_type_that_is_added_counts_from_then_on(api, feed, receiver):
    api.admin.post(feed.path, {"types": [*TICKETS, "account.*"], "url": f"{receiver.url}/2"}, "PATCH")
    api.account("Mill Lane", terms=None)
    feed.work()
    assert [event["type"] for event in receiver.accepted] == [*TICKETS, *TICKETS, "account.opened"]
    assert {delivery.path for delivery in receiver.deliveries} == {"/hook/2"}


@sqlite_only
def test_a_feed_can_start_in_the_past_and_ends_when_deleted(api, receiver):
    case = api.case()
    api.ticket(case)
    feed = Feed(api, receiver, types=TICKETS, after=0)
    feed.work()
    api.ticket(case, "T-2")
    api.admin.post(feed.path, method="DELETE")
    assert (feed.work(), feed.tickets, api.admin.get("/subscriptions")["items"]) == (0, ["T-1"], [])
    api.admin.refused(404, f"{feed.path}/enable")


@sqlite_only
def test_a_faulty_subscription_is_refused_with_its_cause(api, receiver):
    admin, manager = api.admin, api.manager
    before = api.position
    for faulty, cause in [
        ({"types": ["case.ticket_loged"]}, "did you mean case.ticket_logged"),
        ({"types": ["subscription.*"]}, "not sent to webhooks"),
        ({"url": receiver.url.replace("http", "ftp")}, "http or https"),
        ({"url": receiver.url.replace("//", "//me:pass@")}, "no user or password"),
        ({"after": 10**6}, "ends at position"),
    ]:
        assert cause in admin.refused(422, "/subscriptions", {"url": receiver.url} | faulty)["detail"]
    manager.refused(403, "/subscriptions", {"url": receiver.url})
    assert api.position == before


@sqlite_only
@pytest.mark.parametrize("more_settings", [{}])
def test_loopback_needs_the_allow_list(api, receiver):
    problem = api.admin.refused(422, "/subscriptions", {"url": receiver.url})
    assert problem["code"] == "destination_not_allowed"
    assert "CASELEDGER_FEED_ALLOWED_HOSTS" in problem["detail"]


@sqlite_only
def test_the_command_line_manages_subscriptions(cli, receiver):
    created = cli("subscription", "create", receiver.url, "--type", "principal.*", "--json").json
    cli("subscription", "disable", created["id"])
    cli("token", "create", "Dana", "--role", "agent")
    assert "disabled (asked)" in cli("subscription", "list").out
    cli("subscription", "enable", created["id"])
    cli("worker", "--once")
    assert receiver.accepted[-1]["type"] == "principal.token_issued"
