"""A network that is up from frame 1 on, once asked for, and drops during frame 3."""

import reel

STA_IF = 0


class WLAN:
    def __init__(self, interface):
        self.on, self.asked = False, False

    def active(self, on):
        self.on = on

    def connect(self, name, password):
        assert self.on
        self.asked = True

    def isconnected(self):
        if reel.given - 1 == 3:
            self.asked = False
        return self.asked
