"""A faulty cable between a virtual board and a port of its own."""

import contextlib
import os
import random
import select
import threading
import time

import pytest

termios, tty = pytest.importorskip("termios"), pytest.importorskip("tty")


def noisy(rate, seed):
    """Changes, drops or adds a byte once in 1 / rate, on average."""
    rng = random.Random(seed)
    until_next = int(rng.expovariate(rate))

    def damage(data):
        nonlocal until_next
        result = b""
        while until_next < len(data):
            byte = data[until_next : until_next + 1]
            result += data[:until_next] + rng.choice(
                [rng.randbytes(1), b"", rng.randbytes(1) + byte]
            )
            data, until_next = data[until_next + 1 :], int(rng.expovariate(rate))
        until_next -= len(data)
        return result + data

    return damage


def slow(bytes_a_second):
    def delay(data):
        time.sleep(len(data) / bytes_a_second)
        return data

    return delay


class Cable:
    """`to_board` and `to_pc` change the bytes; returning None pulls the plug."""

    def __init__(self, board, folder, to_board=bytes, to_pc=bytes):
        self.port, self.to_board, self.to_pc = str(folder / "cable"), to_board, to_pc
        self._board_port = board.port
        self.plug()

    def plug(self):
        self._pulled = False
        near, far = os.openpty()
        tty.setraw(far)
        os.symlink(os.ttyname(far), self.port)
        board = os.open(self._board_port, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
        termios.tcflush(board, termios.TCIFLUSH)
        os.set_blocking(near, False)
        self._thread = threading.Thread(target=self._carry, args=(near, far, board), daemon=True)
        self._thread.start()

    def pull(self):
        self._pulled = True
        self._thread.join()

    def _carry(self, near, far, board):
        while not self._pulled:
            for source in select.select([near, board], [], [], 0.05)[0]:
                target, change = (board, self.to_board) if source == near else (near, self.to_pc)
                with contextlib.suppress(BlockingIOError):
                    data = change(os.read(source, 512))
                    if data is None:
                        self._pulled = True
                    else:
                        os.write(target, data)
        os.unlink(self.port)
        for handle in (near, far, board):
            os.close(handle)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.pull()
