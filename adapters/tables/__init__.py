"""Reads tickets, accounts and other records from exported tables."""
