"""What needs a person: the one derivation behind the work list, Home, "To decide" and the briefing."""
