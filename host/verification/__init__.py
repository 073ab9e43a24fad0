"""Comparing the integer code with the float reference, bit by bit."""
