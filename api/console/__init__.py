"""Pages for people, rendered on the server. They call the same use cases as REST."""
