"""Contract terms, tickets, and the pure arithmetic from them to breaches and credits."""
