"""A local stand-in for Slack's Web API and its file host."""

import json

from tests.support.http_server import Answer, StandIn


class SlackServer(StandIn):
    token = "xoxb-0000-local-test"

    def __init__(self, certificate=None):
        super().__init__(certificate)
        self.posts = []
        """The fields of each accepted `chat.postMessage`, with its `ts`."""
        self.responses = []
        """What was posted to `response_url`."""
        self.whispers = []
        """The fields of each `chat.postEphemeral`."""
        self.users = {}
        """By id, for `users.info`."""
        self.missing_channels = set()
        """Unknown ones, and private ones that the app is not in."""
        self.channels = {}
        """By id, what `users.conversations` says of each channel that the app is in."""
        self.history = {}
        """By channel id: messages and replies, in any order."""
        self.failing_channels = set()
        self.missing_scopes = set()
        """The methods that the token may not call."""
        self.own = {"team_id": "T1", "user_id": "UBOT", "bot_id": "B1"}
        self.redirects_files = False
        """As Enterprise Grid does."""
        self._files, self._described = {}, {}
        self.url = f"{self.origin}/api/"
        self.response_url = f"{self.origin}/actions/1"

    @property
    def settings(self):
        return {"SLACK_BOT_TOKEN": self.token, "SLACK_API_URL": self.url}

    def add_file(self, name, content):
        """Gives its `url_private_download`."""
        path = f"/files-pri/T1-F{len(self._files)}/download/{name}"
        self._files[path] = content
        return self.origin + path

    def add_connect_file(self, name, content):
        """Gives the file as an event in a Slack Connect channel holds it."""
        id, url = f"F0{len(self._files)}", self.add_file(name, content)
        self._described[id] = {"id": id, "name": name, "size": len(content), "url_private_download": url}
        return {"id": id, "mode": "file_access", "file_access": "check_file_info", "created": 0, "user": ""}

    def rate_limit_next(self, seconds):
        self.answer_next({"ok": False, "error": "ratelimited"}, 429, {"Retry-After": str(seconds)})

    def respond(self, request):
        is_known = request.headers.get("Authorization") == f"Bearer {self.token}"
        if request.path.startswith("/files-pri/") and self.redirects_files:
            return Answer(b"", 302, {"Location": f"{self.origin}/origin{request.path}"})
        if (path := request.path.removeprefix("/origin")).startswith("/files-pri/"):
            if not is_known:
                return Answer(b"<!DOCTYPE html><title>Sign in</title>", 200, {"Content-Type": "text/html"})
            return Answer(self._files[path]) if path in self._files else Answer(b"", 404)
        if request.path.startswith("/actions/"):
            self.responses.append(request.fields)
            return Answer({"ok": True})
        result = (
            self._call(request.path.removeprefix("/api/"), request.fields) if is_known else "invalid_auth"
        )
        return Answer({"ok": False, "error": result} if isinstance(result, str) else {"ok": True} | result)

    def _call(self, method, fields):
        if method in self.missing_scopes:
            return "missing_scope"
        match method:
            case "chat.postMessage":
                return self._post(fields)
            case "chat.postEphemeral":
                self.whispers.append(fields)
                return {"message_ts": "1780000000.000001"}
            case "users.info":
                return {"user": user} if (user := self.users.get(fields.get("user"))) else "user_not_found"
            case "auth.test":
                return self.own
            case "files.info":
                return {"file": file} if (file := self._described.get(fields["file"])) else "file_not_found"
            case "users.conversations":
                return _page("channels", [{"id": id} | facts for id, facts in self.channels.items()], fields)
            case "conversations.history" | "conversations.replies":
                return self._messages(fields)
        return "unknown_method"

    def _messages(self, fields):
        """The history comes newest first, and has no replies."""
        if fields["channel"] not in self.channels:
            return "channel_not_found"
        if fields["channel"] in self.failing_channels:
            return "internal_error"
        messages = sorted(self.history.get(fields["channel"], ()), key=lambda one: float(one["ts"]))
        latest = {one["thread_ts"]: one["ts"] for one in messages if "thread_ts" in one}
        if thread := fields.get("ts"):
            return _page(
                "messages", [one for one in messages if one.get("thread_ts", one["ts"]) == thread], fields
            )
        found = [
            one | ({"thread_ts": one["ts"], "latest_reply": latest[one["ts"]]} if one["ts"] in latest else {})
            for one in reversed(messages)
            if "thread_ts" not in one and float(one["ts"]) > float(fields.get("oldest", 0))
        ]
        return _page("messages", found, fields)

    def _post(self, fields):
        blocks = fields.get("blocks") or []
        blocks = json.loads(blocks) if isinstance(blocks, str) else blocks
        if not fields.get("channel") or fields["channel"] in self.missing_channels:
            return "channel_not_found"
        if not fields.get("text") and not blocks:
            return "no_text"
        if len(blocks) > 50 or any(len(block.get("text", {}).get("text", "")) > 3000 for block in blocks):
            return "invalid_blocks"
        stamp = f"1780000000.{len(self.posts) + 100:06}"
        self.posts.append(fields | {"blocks": blocks, "ts": stamp})
        return {"channel": fields["channel"], "ts": stamp}


def _page(key, items, fields):
    """Slack may give fewer than `limit`."""
    start = int(fields.get("cursor", 0))
    more = str(start + 2) if items[start + 2 :] else ""
    return {key: items[start : start + 2], "response_metadata": {"next_cursor": more}}
