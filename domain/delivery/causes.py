"""Why an attempt at delivery did not succeed, in words."""

from domain.codes import spaced

_CAUSES = {
    "the address is not a valid one": "bad_address",
    "the service could not be reached": "unreachable temporarily_unavailable",
    "no secure connection to the service could be made": "certificate_not_trusted tls_failed tls_not_offered",
    "the service refused our sign-in": "login_refused token_refused invalid_auth not_authed token_revoked "
    "smtp_530 smtp_535",
    "the service asks us to send less for a while": "rate_limited sending_quota",
    "the mail server cannot take an address with such letters": "smtputf8_not_offered",
    "the mail server refused the address or the message": "smtp_550 smtp_551 smtp_553",
    "the mailbox is full, or the message too large": "smtp_552",
    "the service took the message and did not answer": "no_answer",
    "the service's answer could not be understood": "unreadable_answer",
    "our sender stopped in the middle of sending": "worker_lost",
    "the chat does not exist, or we are not in it": "chat_not_found channel_not_found not_in_channel",
    "the chat has moved or is archived": "chat_migrated is_archived",
    "the recipient has blocked us": "blocked_by_recipient",
}
_WORDS = {code: words for words, codes in _CAUSES.items() for code in codes.split()}
_FAMILIES = {
    "smtp_4": "the mail server cannot take it for now",
    "smtp_": "the mail server refused it",
    "http_5": "the service had a fault of its own",
    "http_": "the service refused it",
}


def in_words(cause: str) -> str:
    of_family = (words for start, words in _FAMILIES.items() if cause.startswith(start))
    return _WORDS.get(cause) or next(of_family, spaced(cause))
