"""What others did to a person's access, for them and for the auditors."""

from datetime import timedelta

from api.console.addresses import action, page
from api.console.visits import WHOLE, Screen, Visit
from application.principals import confirming
from application.principals.notices import AccessNotice
from application.principals.principals import list_principals, whoami
from domain.actors import Role

_NEWS_FOR = timedelta(days=14)


@page("/access", whoami)
def access_page(visit: Visit) -> Screen:
    return _screen(visit, None)


@action("/access/{position:int}/confirm", confirming.confirm_request, access_page)
def confirm_request(visit: Visit, position: int) -> Screen:
    return _screen(visit, confirming.confirm_request(visit.call, position).token)


def recent_notices(visit: Visit) -> int:
    me = whoami(visit.call)
    return sum(
        visit.now - one.recorded_at < _NEWS_FOR for one in (*me.notices, *me.requests, *_of_others(visit))
    )


def _screen(visit: Visit, token: str | None) -> Screen:
    return Screen("access.html", me=whoami(visit.call), others=_of_others(visit), token=token)


def _of_others(visit: Visit) -> list[AccessNotice]:
    everyone = list_principals(visit.call, WHOLE).items if Role.AUDITOR in visit.call.caller.roles else []
    notices = (notice for one in everyone if one.id != visit.me for notice in (*one.notices, *one.requests))
    return sorted(notices, key=lambda notice: -notice.position)
