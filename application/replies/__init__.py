"""Drafting, approving and sending replies to customers."""
