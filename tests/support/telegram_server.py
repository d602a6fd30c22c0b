"""A local stand-in for Telegram's Bot API."""

from tests.support.http_server import Answer, StandIn


class TelegramServer(StandIn):
    token = "7000001:local-test_token"

    def __init__(self, certificate=None):
        super().__init__(certificate)
        self.messages = []
        """The fields of each accepted `sendMessage`."""
        self.webhook = None
        """The fields of the last `setWebhook`."""
        self.blocked, self.migrated = set(), {}
        """By chat id, as a number."""
        self.chats = None
        """Once set, the only chats that the bot can reach. By id, as an update gives them."""
        self._files = {}
        self.url = self.origin

    @property
    def settings(self):
        return {"TELEGRAM_BOT_TOKEN": self.token, "TELEGRAM_API_URL": self.url}

    def add_file(self, content):
        """Gives its `file_id`."""
        file_id = f"file{len(self._files)}"
        self._files[file_id] = content
        return file_id

    def rate_limit_next(self, seconds):
        self.answer_next(_refusal(429, "Too Many Requests", retry_after=seconds).body, 429)

    def fail_download_next(self):
        """So `getFile` reports a failure or a rate limit on Telegram's side."""
        self.answer_next(
            _refusal(400, "Bad Request: wrong file_id or the file is temporarily unavailable").body, 400
        )

    def respond(self, request):
        place, _, name = request.path.rpartition("/")
        if place == f"/file/bot{self.token}/documents" and name in self._files:
            return Answer(self._files[name])
        if place != f"/bot{self.token}":
            return _refusal(401, "Unauthorized") if place.startswith("/bot") else _refusal(404, "Not Found")
        match name:
            case "sendMessage":
                return self._send(request.fields)
            case "getFile":
                return self._describe(request.fields.get("file_id"))
            case "setWebhook" | "deleteWebhook":
                self.webhook = request.fields if name == "setWebhook" else None
                return _result(True)
            case "getMe":
                return _result({"id": 7000001, "is_bot": True, "first_name": "Desk", "username": "desk_bot"})
        return _refusal(404, "Not Found")

    def _send(self, fields):
        text, chat = fields.get("text", ""), str(fields.get("chat_id"))
        if not chat.lstrip("-").isdigit() or (self.chats is not None and int(chat) not in self.chats):
            return _refusal(400, "Bad Request: chat not found")
        known = (self.chats or {}).get(int(chat), {})
        if known.get("is_direct_messages") and "direct_messages_topic_id" not in fields:
            return _refusal(400, "Bad Request: channel direct messages topic must be specified")
        if "message_thread_id" in fields and not known.get("is_forum"):
            return _refusal(400, "Bad Request: message thread not found")
        if int(chat) in self.blocked:
            return _refusal(403, "Forbidden: bot was blocked by the user")
        if moved_to := self.migrated.get(int(chat)):
            return _refusal(400, "Bad Request: group chat was upgraded", migrate_to_chat_id=moved_to)
        if not 0 < len(text.encode("utf-16-le")) // 2 <= 4096:
            return _refusal(400, "Bad Request: message is too long")
        self.messages.append(fields)
        chat = {"id": int(chat), "type": "supergroup" if chat.startswith("-") else "private"}
        return _result(
            {"message_id": 500 + len(self.messages), "date": 1780000000, "chat": chat, "text": text}
        )

    def _describe(self, file_id):
        if file_id not in self._files:
            return _refusal(400, "Bad Request: invalid file_id")
        if (size := len(self._files[file_id])) > 20 * 2**20:
            return _refusal(400, "Bad Request: file is too big")
        described = {"file_id": file_id, "file_unique_id": f"u-{file_id}", "file_size": size}
        return _result(described | {"file_path": f"documents/{file_id}"})


def _result(result):
    return Answer({"ok": True, "result": result})


def _refusal(status, description, **parameters):
    body = {"ok": False, "error_code": status, "description": description}
    return Answer(body | ({"parameters": parameters} if parameters else {}), status)
