"""Codes as words, for a sentence that a person reads."""


def spaced(code: str) -> str:
    return code.replace("non_", "non-").replace("_", " ")
