"""ucascade."""
