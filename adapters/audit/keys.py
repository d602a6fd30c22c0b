"""The signing key, which is kept outside the database."""

import os
import random
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from adapters.locks import locking
from domain.refusals import RuleBroken, Unavailable

_LOCK_TRIES = 200


class UnusableSigningKey(Unavailable):
    pass


class KeyManagedElsewhere(RuleBroken):
    pass


@dataclass(frozen=True)
class KeyFile:
    path: Path
    is_ours: bool = True
    """False for a file that the operator provides, which is never made or replaced here."""

    def existing(self) -> Ed25519PrivateKey | None:
        try:
            key = serialization.load_pem_private_key(self.path.read_bytes(), None)
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, Ed25519PrivateKey):
            raise UnusableSigningKey(f"{self.path} cannot be read as an unencrypted Ed25519 key in PEM.")
        return key

    def current(self) -> Ed25519PrivateKey:
        if self.is_ours and not self.path.exists():
            self._generate(replace=False)
        if key := self.existing():
            return key
        raise UnusableSigningKey(f"The signing key {self.path} does not exist.")

    def rotate(self) -> Ed25519PrivateKey:
        if not self.is_ours:
            raise KeyManagedElsewhere(
                f"The signing key is provided as {self.path}. Replace that file instead."
            )
        self._generate(replace=True)
        return self.current()

    def _generate(self, replace: bool) -> None:
        pem = Ed25519PrivateKey.generate().private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=self.path.parent, delete=False) as draft:
                try:
                    draft.write(pem)
                    draft.flush()
                    os.fsync(draft.fileno())
                    draft.close()
                    self._install(draft.name, replace)
                finally:
                    Path(draft.name).unlink(missing_ok=True)
        except OSError as error:
            raise UnusableSigningKey(
                f"No signing key can be written to {self.path}: {error.strerror}."
            ) from None

    def _install(self, draft: str, replace: bool) -> None:
        """If another process made the first key meanwhile, that one is used. Some volumes have no links."""
        for _ in range(_LOCK_TRIES):
            with locking(self.path.with_suffix(".lock")) as is_ours:
                if is_ours:
                    if replace or not self.path.exists():
                        Path(draft).replace(self.path)
                    return
            time.sleep(random.uniform(0, 0.05))
        raise UnusableSigningKey(f"Another process is writing {self.path}. Try again.")
