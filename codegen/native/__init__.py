"""How a module is made: its C text, compiling and linking it, and the .mpy file."""
