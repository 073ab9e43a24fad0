"""Which camera does this board have? The PC runs this file once; it is never installed."""

# pyright: reportMissingImports=false, reportAttributeAccessIssue=false


def _uc_survey(try_pins: bool) -> tuple:
    import sys

    def built_in(name: str) -> object:
        # With no path, a user's own camera.py or sensor.py is neither run nor taken for a driver.
        path = sys.path[:]
        sys.path[:] = [".frozen"]
        try:
            return __import__(name)
        except ImportError:
            return None
        finally:
            sys.path[:] = path

    def wired_sensor() -> str:
        import time

        from machine import PWM, Pin, SoftI2C

        sda, scl = Pin(4), Pin(5)
        # Start from low, so that only a pull-up resistor outside the chip can raise the line.
        for pin in sda, scl:
            pin.init(Pin.OPEN_DRAIN, None, value=0)
            pin.init(Pin.IN, Pin.PULL_DOWN)
        time.sleep_ms(1)
        if not (sda.value() and scl.value()):
            return ""
        bus = SoftI2C(scl=scl, sda=sda, freq=100_000)
        found = bus.scan()
        if not found:
            # A bus on which nothing answers: a sensor that waits for its clock.
            clock = PWM(Pin(3), freq=12_500_000, duty_u16=32768)
            time.sleep_ms(10)
            found = bus.scan()
            clock.deinit()
            Pin(3, Pin.IN)
        return "hm01b0" if 0x24 in found else "ov7670" if 0x21 in found else ""

    driver = sensor = ""
    if sys.platform == "esp32":
        camera = built_in("camera")
        if camera:
            driver = "esp32" if hasattr(camera, "Camera") else "esp32-old"
    elif built_in("omv"):
        driver = "openmv"
    elif sys.platform == "rp2" and try_pins:
        sensor = wired_sensor()
    return sys.platform, getattr(sys.implementation, "_machine", ""), driver, sensor
