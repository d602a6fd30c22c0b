"""SQL tables for lists and look-ups. Each module declares its tables and the functions that fill them."""
