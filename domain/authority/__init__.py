"""Who may grant what: limits, and the grounds on which a proposal escalates."""
