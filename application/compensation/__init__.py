"""Proposing, issuing and accounting for compensation."""
