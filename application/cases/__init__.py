"""Working a case."""
