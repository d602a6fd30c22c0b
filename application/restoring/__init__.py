"""What a restored ledger must not forget."""
