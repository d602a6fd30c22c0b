"""The account health report."""
