"""Erasures, legal holds and retention."""
