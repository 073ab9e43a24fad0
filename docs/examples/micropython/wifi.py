"""Send each frame's boxes as JSON in a UDP packet. To see them on the PC: nc -klu 5005"""

import json
import socket
import time

import network
import ucapp

NETWORK, PASSWORD = "your network", "its password"
RECEIVER, PORT = "192.168.1.10", 5005
RETRY_MS = 15_000

app = ucapp.App()  # before Wi-Fi takes its share of the memory
wlan = network.WLAN(network.STA_IF)
wlan.active(True)
sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
address = socket.getaddrinfo(RECEIVER, PORT)[0][-1]
tried = None


def on_frame(boxes: list) -> None:
    """Detection goes on while the network is down; those frames are not sent."""
    global tried
    try:
        if wlan.isconnected():
            tried = None
            sender.sendto(json.dumps({"frame": app.frame, "boxes": boxes[:30]}), address)
        elif tried is None or time.ticks_diff(time.ticks_ms(), tried) > RETRY_MS:
            tried = time.ticks_ms()
            wlan.connect(NETWORK, PASSWORD)
    except OSError:
        pass  # the link has just dropped, or is still being made


app.run(on_frame)
