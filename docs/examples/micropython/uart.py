"""Send a line a frame to another microcontroller: the count, then x y w h score for each box."""

import ucapp
from machine import UART, Pin

# For a Pico. On an ESP32, UART 0 is the REPL: use UART 1, with two free pins.
uart = UART(0, baudrate=115200, tx=Pin(0), rx=Pin(1))


def on_frame(boxes: list) -> None:
    numbers = [len(boxes)]
    for box in boxes:
        numbers += box[:5]
    line = (" ".join(map(str, numbers)) + "\n").encode()
    while line:
        line = line[uart.write(line) or 0 :]  # a full buffer takes only a part


ucapp.App().run(on_frame)
