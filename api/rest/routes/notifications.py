from uuid import UUID

from api.rest.parameters import Calling, CaseId, Paging
from api.rest.routing import Routes
from application.notifications import briefings
from application.notifications.briefings import BriefingReceipt, NewBriefing, NotificationView
from projections.paging import Page

routes = Routes("Notifications", prefix="/v1/cases/{case_id}")


@routes.write("/briefings", briefings.send_briefing, creates=True)
def send_briefing(call: Calling, case_id: CaseId, body: NewBriefing) -> BriefingReceipt:
    """Queues the briefing as mail, for principals or the company's domains."""
    return briefings.send_briefing(call, case_id, body)


@routes.read("/notifications", briefings.list_notifications, past=True)
def list_notifications(call: Calling, case_id: CaseId, window: Paging) -> Page[NotificationView]:
    """The briefings and notices for staff, and how the delivery of each stands."""
    return briefings.list_notifications(call, case_id, window)


@routes.read("/notifications/{notification_id}", briefings.get_notification, past=True)
def read_notification(call: Calling, case_id: CaseId, notification_id: UUID) -> NotificationView:
    """One notification, and how its delivery went."""
    return briefings.get_notification(call, case_id, notification_id)
