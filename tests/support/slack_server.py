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
        self._files = {}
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

    def rate_limit_next(self, seconds):
        self.answer_next({"ok": False, "error": "ratelimited"}, 429, {"Retry-After": str(seconds)})

    def respond(self, request):
        is_known = request.headers.get("Authorization") == f"Bearer {self.token}"
        if request.path.startswith("/files-pri/"):
            if not is_known:
                return Answer(b"<!DOCTYPE html><title>Sign in</title>", 200, {"Content-Type": "text/html"})
            return Answer(self._files[request.path]) if request.path in self._files else Answer(b"", 404)
        if request.path.startswith("/actions/"):
            self.responses.append(request.fields)
            return Answer({"ok": True})
        result = (
            self._call(request.path.removeprefix("/api/"), request.fields) if is_known else "invalid_auth"
        )
        return Answer({"ok": False, "error": result} if isinstance(result, str) else {"ok": True} | result)

    def _call(self, method, fields):
        match method:
            case "chat.postMessage":
                return self._post(fields)
            case "chat.postEphemeral":
                self.whispers.append(fields)
                return {"message_ts": "1780000000.000001"}
            case "users.info":
                return {"user": user} if (user := self.users.get(fields.get("user"))) else "user_not_found"
            case "auth.test":
                return {"team_id": "T1", "user_id": "UBOT", "bot_id": "B1"}
        return "unknown_method"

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
