from urllib.parse import urlsplit

_LOOPBACK = {"localhost", "127.0.0.1", "::1"}


def parse_provider_url(text: str) -> str:
    """Whoever can change the keys on their way can sign in as anyone."""
    parts = urlsplit(text)
    if not parts.hostname or parts.scheme not in (
        {"https", "http"} if parts.hostname in _LOOPBACK else {"https"}
    ):
        raise ValueError("must be an https URL; http is for localhost only")
    return text
