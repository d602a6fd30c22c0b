import hmac

from hypothesis import example, given
from hypothesis import strategies as st

from adapters.audit.walk import keyed_hash


@given(st.binary(max_size=200), st.binary())
@example(bytes(range(64)), b"a whole block")
@example(bytes(range(65)), b"more than a block")
def test_it_is_hmac_sha256(salt, text):
    assert keyed_hash(salt, text) == hmac.digest(salt, text, "sha256").hex()
