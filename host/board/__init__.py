"""The link to a board: finding it, flashing it, and reading what it sends."""
