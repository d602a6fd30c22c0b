"""Legal's guidance, and the questions that the ledger puts to legal."""
