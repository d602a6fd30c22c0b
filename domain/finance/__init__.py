"""What an account has paid us, and what it has cost."""
