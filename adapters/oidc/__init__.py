"""Bearer tokens that an OpenID Connect provider signs."""
