"""Reading and changing the policy."""
