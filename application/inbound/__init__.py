"""Takes in what arrives by webhook or mailbox, and routes it to its case."""
