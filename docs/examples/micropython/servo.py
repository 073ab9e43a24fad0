"""Turn a servo that carries the camera towards the best detection."""

import ucapp
from machine import PWM, Pin

SERVO_PIN = 2
LEFT_US, RIGHT_US = 2000, 1000  # the pulse at each end; swap them if it turns away
STEP = 0.1  # of the servo's travel, for an object at the frame's edge
DEAD_ZONE = 0.1  # of the way from the frame's middle to its edge

app = ucapp.App()
servo = PWM(Pin(SERVO_PIN), freq=50)
position = 0.5  # 0 is left, 1 is right


def move() -> None:
    servo.duty_ns(round(LEFT_US + position * (RIGHT_US - LEFT_US)) * 1000)


def on_frame(boxes: list) -> None:
    global position
    if boxes:
        x, _, width = boxes[0][:3]
        offset = (2 * x + width) / app.width - 1
        if abs(offset) > DEAD_ZONE:
            position = min(max(position + STEP * offset, 0), 1)
            move()


move()
app.run(on_frame)
