"""The MicroPython app. On a board these files lie side by side; the PC imports only `uc_wire`."""
