"""An OpenID Connect provider on loopback: discovery, keys, and tokens signed with them."""

import json
from functools import cache

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from tests.support.http_server import Answer, StandIn

AUDIENCE = "caseledger"


@cache
def private_key(name, algorithm):
    if algorithm == "EdDSA":
        return ed25519.Ed25519PrivateKey.generate()
    if algorithm == "ES256":
        return ec.generate_private_key(ec.SECP256R1())
    return rsa.generate_private_key(65537, 2048)


class Issuer(StandIn):
    def __init__(self, clock):
        super().__init__()
        self.published, self._clock = {"first": "ES256"}, clock

    @property
    def key_fetches(self):
        return sum(request.path == "/keys" for request in self.requests)

    def token(self, key="first", algorithm="ES256", kid=None, **claims):
        """A claim given as None is left out."""
        usual = {"iss": self.origin, "aud": AUDIENCE, "sub": "u-1", "roles": ["agent"]}
        claims = usual | {"exp": self._clock.now.timestamp() + 600} | claims
        payload = json.dumps({name: value for name, value in claims.items() if value is not None}).encode()
        return jwt.api_jws.encode(payload, private_key(key, algorithm), algorithm, {"kid": kid or key})

    def respond(self, request):
        if request.path == "/.well-known/openid-configuration":
            return Answer({"issuer": self.origin, "jwks_uri": f"{self.origin}/keys"})
        keys = [
            jwt.get_algorithm_by_name(algorithm).to_jwk(private_key(name, algorithm).public_key(), True)
            | {"kid": name}
            for name, algorithm in self.published.items()
        ]
        return Answer({"keys": keys})
