"""Use cases (authorise, load, decide, save), and the ports that they need."""
