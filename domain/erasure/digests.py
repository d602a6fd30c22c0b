"""Keyed digests, by which erased data is recognised without being kept."""

from hashlib import blake2b


def keyed_digest(key: str, text: str) -> str:
    """`key` is in hex."""
    return blake2b(text.encode(errors="replace"), key=bytes.fromhex(key), digest_size=16).hexdigest()
