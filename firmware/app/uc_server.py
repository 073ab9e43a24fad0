"""Answers the PC's checksummed calls. It is typed into the REPL after uc_wire, never installed.

Nothing that was damaged on the way is run, and nothing is run twice.
"""

# pyright: reportAttributeAccessIssue=false

import json
import sys

from .uc_wire import AGAIN, CALL, LONGEST_LINE, RESULT, pack, unpack

parts = []  # of source text that is on its way


def serve() -> None:
    global data
    number, answer, line = None, b"", b""
    while True:
        message = unpack(line)
        if message and message[0] == CALL:
            if message[1:5] != number:
                number, end = message[1:5], message.index(b"\0", 5)
                data = message[end + 1 :]
                try:
                    value = eval(message[5:end], globals())
                    body = (
                        b"b" + value if type(value) is bytes else b"j" + json.dumps(value).encode()
                    )
                except Exception as error:
                    body = b"e" + (type(error).__name__ + ": " + str(error)).encode()
                answer = pack(bytes([RESULT]) + number + body)
            sys.stdout.buffer.write(answer)
        else:
            sys.stdout.buffer.write(pack(bytes([AGAIN])))
        line = sys.stdin.buffer.readline(LONGEST_LINE)
