"""Mail, chat and notes, with what was marked in them."""
