"""What matched no case, and waits for a person."""
