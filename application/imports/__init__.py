"""Loads exports of tickets, accounts, transactions and messages, and shows what a file holds."""
