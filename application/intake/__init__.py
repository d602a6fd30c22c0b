"""Taking files into the ledger."""
