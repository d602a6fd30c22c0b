"""The signing key, which is kept outside the database."""

import os
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from domain.refusals import RuleBroken, Unavailable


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
                draft.write(pem)
                draft.flush()
                os.fsync(draft.fileno())
        except OSError as error:
            raise UnusableSigningKey(
                f"No signing key can be written to {self.path}: {error.strerror}."
            ) from None
        try:
            # A link fails if another process made the first key meanwhile, and then that one is used.
            (os.replace if replace else os.link)(draft.name, self.path)
        except FileExistsError:
            pass
        finally:
            Path(draft.name).unlink(missing_ok=True)
