"""Cascades to and from the XML that OpenCV uses."""
