"""A local stand-in for Notion's API, holding one database."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

from tests.support.http_server import Answer, StandIn

_SEGMENT = 2000


class NotionServer(StandIn):
    """`add({"Company": "Acme", "NPS": 4})` gives a page's id, and `edit(id, {...})` changes the page.

    The first property is the title. Other text is rich text, a number is a number, and a dict goes as it is.
    """

    token = "ntn_local0test"

    def __init__(self):
        super().__init__()
        self.database_id = str(uuid4())
        self.sources = [{"id": str(uuid4()), "name": "Customers"}]
        """The pages are in the first."""
        self.pages, self.schema = {}, {}
        self.query_limit, self.largest_page = 10_000, 100

    @property
    def settings(self):
        return {
            "NOTION_TOKEN": self.token,
            "NOTION_DATABASE": self.database_id,
            "NOTION_API_URL": self.origin,
        }

    def add(self, cells):
        id = str(uuid4())
        created = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=len(self.pages) // 2)
        self.pages[id] = {
            "object": "page",
            "id": id,
            "url": f"{self.origin}/{id.replace('-', '')}",
            "created_time": f"{created:%Y-%m-%dT%H:%M}:00.000Z",
            "in_trash": False,
            "properties": {},
        }
        self.edit(id, cells)
        return id

    def edit(self, id, cells):
        for name, cell in cells.items():
            value = self._value(name, cell)
            self.schema.setdefault(
                name, {"id": f"p{len(self.schema)}", "type": value["type"], value["type"]: {}}
            )
            self.pages[id]["properties"][name] = value

    def fail_next(self, status, code, headers=None):
        self.answer_next(_error(status, code).body, status, headers)

    def respond(self, request):
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            return _error(401, "unauthorized")
        if request.headers.get("Notion-Version", "") < "2025-09-03":
            return _error(400, "validation_error")
        source_id = self.sources[0]["id"]
        if request.path.replace("-", "") == f"/v1/databases/{self.database_id}".replace("-", ""):
            return Answer({"object": "database", "id": self.database_id, "data_sources": self.sources})
        if request.path == f"/v1/data_sources/{source_id}":
            return Answer({"object": "data_source", "id": source_id, "properties": self.schema})
        if request.path == f"/v1/data_sources/{source_id}/query":
            return Answer(self._query(request.fields))
        return _error(404, "object_not_found")

    def _query(self, fields):
        since = fields.get("filter", {}).get("created_time", {}).get("on_or_after", "")
        found = [
            page for page in self.pages.values() if page["created_time"] >= since and not page["in_trash"]
        ]
        found = found if fields.get("sorts") else found[::-1]
        start = int(fields.get("start_cursor", 0))
        end = min(start + min(fields.get("page_size", 100), self.largest_page), self.query_limit)
        has_more = end < min(len(found), self.query_limit)
        answer = {
            "results": found[start:end],
            "has_more": has_more,
            "next_cursor": str(end) if has_more else None,
        }
        if not has_more and len(found) > self.query_limit:
            answer["request_status"] = {"type": "incomplete"}
        return {"object": "list", **answer}

    def _value(self, name, cell):
        if isinstance(cell, dict):
            return {"type": next(iter(cell)), **cell}
        if isinstance(cell, int | float):
            return {"type": "number", "number": cell}
        kind = "title" if name == next(iter(self.schema), name) else "rich_text"
        parts = [cell[start : start + _SEGMENT] for start in range(0, len(cell), _SEGMENT)]
        return {"type": kind, kind: [{"type": "text", "plain_text": part} for part in parts]}


def _error(status, code):
    return Answer({"object": "error", "status": status, "code": code, "message": code}, status)
