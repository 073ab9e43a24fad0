"""Grey frames from a parallel or serial sensor on an RP2040 or RP2350, by PIO and DMA."""

# The assembler supplies the names inside a PIO program. MicroPython has no contextlib, and does
# not chain exceptions.
# ruff: noqa: F821, SIM105, B904
# pyright: reportMissingImports=false, reportAttributeAccessIssue=false
# pyright: reportUndefinedVariable=false, reportOptionalMemberAccess=false

import time

import rp2
from machine import Pin
from uc_camera_sensor import Sensor

_TIMEOUT_MS = 1000
_STALE_MS = 500

# Frames are kept for the next camera: once freed, blocks this large may not be found again.
_frames = []
_current = None


def _allocate(size: int, count: int) -> list:
    """`count` frames, or as many as fit, but at least one."""
    _frames[:] = [frame for frame in _frames[:count] if len(frame) == size]
    try:
        while len(_frames) < count:
            _frames.append(bytearray(size))
    except MemoryError:
        if not _frames:
            raise
    return _frames


def _program(sensor: Sensor) -> object:
    """Waits for a frame, then samples each of its lines. The line's length comes by the FIFO."""
    vsync, href, pclk = sensor.vsync, sensor.href, sensor.pclk
    bits, border, chroma, level = sensor.bits, sensor.border, sensor.chroma, sensor.frame_level

    # Shifting right puts the first bit in bit 0 and the first pixel at the lowest address.
    @rp2.asm_pio(in_shiftdir=rp2.PIO.SHIFT_RIGHT, autopush=True, push_thresh=32)
    def program() -> None:
        pull()
        wait(1 - level, gpio, vsync)
        wait(level, gpio, vsync)
        for _ in range(border):
            wait(1, gpio, href)
            wait(0, gpio, href)
        wrap_target()
        mov(x, osr)
        wait(1, gpio, href)
        # HREF rises as the clock falls. Even with no border, this cycle lets the clock get there.
        set(y, max(border * 8 // bits - 1, 0))  # pyright: ignore[reportCallIssue]
        if border:
            label("border")
            wait(1, gpio, pclk)
            wait(0, gpio, pclk)
            jmp(y_dec, "border")
        label("sample")
        wait(1, gpio, pclk)
        in_(pins, bits)
        wait(0, gpio, pclk)
        if chroma:
            wait(1, gpio, pclk)
            wait(0, gpio, pclk)
        jmp(x_dec, "sample")
        wait(0, gpio, href)

    return program


class Camera:
    """Captures from a `Sensor`. With two buffers, one fills while the caller has the other."""

    def __init__(self, sensor: Sensor, width: int, height: int, buffers: int, sm: int) -> None:
        global _current
        if _current:
            _current.close()
        self._frames = _allocate(width * height, min(buffers, 2))
        self._sensor = sensor
        self._samples = width * 8 // sensor.bits
        self._block = rp2.PIO(sm // 4)
        self._machine = self._dma = self._started = None
        _current = self
        try:
            self._open(sm)
        except BaseException:
            self.close()
            raise

    def _open(self, sm: int) -> None:
        sensor = self._sensor
        # An RP2350's pads read as 0 until they are set up.
        inputs = [sensor.d0 + bit for bit in range(sensor.bits)]
        inputs += sensor.vsync, sensor.href, sensor.pclk
        for number in inputs:
            Pin(number, Pin.IN, Pin.PULL_DOWN)
        self._data = Pin(sensor.d0)
        sensor.start()
        self._program = _program(sensor)
        try:
            self._machine = rp2.StateMachine(sm, self._program, in_base=self._data)
            self._dma = rp2.DMA()
        except (OSError, ValueError):
            raise OSError(
                f"state machine {sm}, its program memory or every DMA channel is in use: "
                "choose another state machine with sm=0 to sm=7"
            )
        # Before MicroPython 1.26, the defaults of the ring and the chain are wrong on an RP2350.
        self._control = self._dma.pack_ctrl(
            size=2,
            inc_read=False,
            treq_sel=sm // 4 * 8 + 4 + sm % 4,
            chain_to=self._dma.channel,
            ring_size=0,
            ring_sel=False,
        )
        self._idle = self._dma.pack_ctrl(default=self._control, enable=False)
        self._start()
        if not self._finish():
            raise OSError(sensor.explain_silence())
        self._started = None

    def capture(self) -> "bytearray | None":
        if self._started is None or not 0 <= self._age() <= _STALE_MS:
            self._start()
        arrived = self._finish()
        self._started = None
        if not arrived:
            try:
                self._sensor.configure()  # a dip in its supply leaves a sensor in standby
            except OSError:
                pass
            return None
        frame = self._frames[0]
        if len(self._frames) == 2:
            self._frames.reverse()
            self._start()
        return frame

    def close(self) -> None:
        global _current
        if _current is not self:
            return
        if self._dma:
            self._stop()
            self._dma.close()
        if self._machine:
            self._block.remove_program(self._program)
        self._sensor.stop()
        _current = None

    def _age(self) -> int:
        return time.ticks_diff(time.ticks_ms(), self._started)

    def _start(self) -> None:
        self._stop()
        machine, frame = self._machine, self._frames[0]
        machine.init(self._program, in_base=self._data)  # also empties its FIFOs
        machine.put(self._samples - 1)
        self._dma.config(
            read=machine, write=frame, count=len(frame) // 4, ctrl=self._control, trigger=True
        )
        machine.active(True)
        self._started = time.ticks_ms()

    def _finish(self) -> bool:
        while self._dma.active():
            if self._age() > _TIMEOUT_MS:
                self._stop()
                return False
            time.sleep_ms(1)
        return True

    def _stop(self) -> None:
        self._machine.active(False)
        # An RP2350 may restart a channel that is aborted while it is enabled (erratum E5).
        self._dma.ctrl = self._idle
        self._dma.active(False)
