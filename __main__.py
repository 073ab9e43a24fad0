"""`python -m ucascade`."""

from .tools.cli import main

main()
