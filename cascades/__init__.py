"""What a model is: its types, its file format, and the shipped models."""
