import logging
from collections.abc import Collection

import openai
import structlog

from adapters.language_model import questions
from application.language_model.ports import NoAnswer, Proposed, UnusableAnswer
from domain.marks import MarkKind

log = structlog.get_logger()

_MOST_TOKENS = 4096

# They log whole requests.
for _name in ("openai", "httpx2"):
    logging.getLogger(_name).setLevel(logging.WARNING)


class Endpoint:
    def __init__(self, url: str, name: str, key: str | None, timeout: float, temperature: float) -> None:
        self.name, self._temperature = name, temperature
        self._client = openai.OpenAI(
            base_url=url,
            # Without one, the library would send whatever key the environment holds for another service.
            api_key=key or "none",
            timeout=timeout,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def marks(self, text: str, kinds: Collection[MarkKind]) -> list[Proposed]:
        return self._ask(questions.about_marks(kinds), text, questions.Marks)

    def terms(self, text: str) -> list[Proposed]:
        return self._ask(questions.TERMS, text, questions.Terms)

    def _ask(self, task: str, text: str, shape: type[questions.Answer]) -> list[Proposed]:
        try:
            answer = self._client.chat.completions.parse(
                model=self.name,
                messages=[{"role": "system", "content": task}, {"role": "user", "content": text}],
                response_format=shape,
                max_completion_tokens=_MOST_TOKENS,
                temperature=self._temperature,
            )
            parsed = answer.choices[0].message.parsed
        except (openai.APIConnectionError, openai.APIStatusError) as error:
            status = getattr(error, "status_code", None)
            log.warning("model_did_not_answer", cause=type(error).__name__, status=status)
            raise NoAnswer from None
        except (openai.OpenAIError, ValueError, LookupError, TypeError, AttributeError):
            # The library does not check that a server's answer has the documented shape.
            raise UnusableAnswer from None
        if parsed is None:
            raise UnusableAnswer
        return [*parsed.proposals()]
