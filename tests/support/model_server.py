"""A stand-in for an OpenAI-compatible endpoint. It says what it is told to, and nothing by default."""

import json

from tests.support.http_server import Answer, StandIn

KEY = "sk-stand-in"


def completion(content, finish_reason="stop", **more):
    message = {"role": "assistant", "content": content, **more}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message}
    return {"id": "c1", "object": "chat.completion", "created": 0, "model": "small", "choices": [choice]}


def is_strict(schema):
    """As OpenAI demands: every object is closed, and every field is required."""
    objects = [schema, *(one for one in schema.get("$defs", {}).values() if "properties" in one)]
    return all(
        one["additionalProperties"] is False and {*one["required"]} == {*one["properties"]} for one in objects
    )


class ModelServer(StandIn):
    def __init__(self):
        super().__init__()
        self.settings = {"LLM_URL": f"{self.origin}/v1", "LLM_MODEL": "small", "LLM_KEY": KEY}
        self.says = {}
        """By the answer's field, such as `signals`."""

    def respond(self, request):
        if request.headers["Authorization"] != f"Bearer {KEY}":
            return Answer({"error": {"code": "invalid_api_key"}}, 401)
        if (request.path, request.fields["model"]) != ("/v1/chat/completions", "small"):
            return Answer({"error": {"code": "model_not_found"}}, 404)
        if not is_strict(schema := request.fields["response_format"]["json_schema"]["schema"]):
            return Answer({"error": {"code": "invalid_json_schema"}}, 400)
        return Answer(
            completion(json.dumps({name: self.says.get(name, []) for name in schema["properties"]}))
        )
