"""A contract's service levels."""

from domain.model import Model


class Terms(Model):
    pass
