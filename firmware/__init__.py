"""What runs on the board: the C scanner, and the MicroPython app, cameras and wire protocol."""
