"""The messages between board and PC, as docs/wire.md describes them. Both ends run this file."""

import binascii
import struct

MARK = b"#~"  # starts a comment, so a message that reaches a prompt by mistake does nothing

# A message is a kind, then the fields that its layout gives, then any data.
FRAME = 1  # from the board: what a frame holds
FRAME_HEAD = "<BIHHIIIIIB"  # frame, width, height, ms, capture us, detect us, lost, unsent, ids?
MODEL_HEAD = "<IHBB"  # threshold, boxes, stopped?, length of the name; then the name and the boxes
BOX = "<hhhhi"
OBJECT = "<hhhhii"
PICTURE = 2  # from the board: some of a frame's pixels
PICTURE_HEAD = "<BIHHI"  # frame, width, height, offset
WANT = 3  # from the board: asks for pixels
WANT_HEAD = "<BIHHII"  # count, width, height, offset, tag
PROBLEM = 4  # from the board: text
PROBLEM_HEAD = "<BB"  # fatal?
CONTROL = 5  # from the PC; then an int32 threshold for each model, -1 for its own
CONTROL_HEAD = "<BBI"  # shrink pictures by this factor, or 0 for none; ms between them
PIXELS = 6  # from the PC: answers WANT
PIXELS_HEAD = "<BIII"  # count, offset, tag
CALL = 7  # from the PC, while flashing: an expression, a zero byte and data
RESULT = 8  # from the board: the answer to the CALL with the same number
CALL_HEAD = "<BI"  # number
AGAIN = 9  # from the board: a line was not a whole CALL

MOST_DATA = 1536  # bytes in a message to the board
LONGEST_LINE = 4096  # that the board reads


def pack(message: bytes) -> bytes:
    """The line that carries a message."""
    line = binascii.b2a_base64(message + struct.pack("<I", binascii.crc32(message)))
    return MARK + line[:-1] + b"\r\n"


def unpack(line: bytes) -> bytes | None:
    """The message at the end of a line, or None if there is none or it is damaged."""
    start = line.rfind(MARK)
    if start < 0:
        return None
    try:
        data = binascii.a2b_base64(line[start + len(MARK) :])
    except ValueError:
        return None
    if len(data) < 5 or data[-4:] != struct.pack("<I", binascii.crc32(data[:-4])):
        return None
    return data[:-4]
