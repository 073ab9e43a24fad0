"""Model to integer code: range proof, C header, native module, host library."""
