"""The verifier, signing keys and bundles."""
