"""Clears the vault and the other durable tables."""
