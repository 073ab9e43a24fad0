// Follows faces on an AI Thinker ESP32-CAM: prints each with its id, and lights the red LED.
//
// In this folder:        ucascade emit face -o . --frame 320x240
// In the Arduino IDE:    board "AI Thinker ESP32-CAM" (esp32 core 3), serial monitor at 115200

#include <Arduino.h>
#include <esp_camera.h>

// The IDE compiles for size, and the scanner is tuned for -O2.
#pragma GCC optimize("O2")
#include "face.h"

static_assert(FACE_FRAME_WIDTH == 320 && FACE_FRAME_HEIGHT == 240, "emit with --frame 320x240");

const int RED_LED = 33;  // lit when low
const int MAX_FACES = 16;

static uint8_t workspace[FACE_WORKSPACE_SIZE];  // in internal RAM, which is quicker than PSRAM
static uint8_t tracker[FACE_TRACKER_SIZE];      // zeros before the first frame

static esp_err_t startCamera() {
  camera_config_t config = {};
  config.pin_pwdn = 32;
  config.pin_reset = -1;
  config.pin_xclk = 0;
  config.pin_sccb_sda = 26;
  config.pin_sccb_scl = 27;
  config.pin_d0 = 5;
  config.pin_d1 = 18;
  config.pin_d2 = 19;
  config.pin_d3 = 21;
  config.pin_d4 = 36;
  config.pin_d5 = 39;
  config.pin_d6 = 34;
  config.pin_d7 = 35;
  config.pin_vsync = 25;
  config.pin_href = 23;
  config.pin_pclk = 22;
  config.xclk_freq_hz = 20000000;
  config.ledc_timer = LEDC_TIMER_0;
  config.ledc_channel = LEDC_CHANNEL_0;
  config.pixel_format = PIXFORMAT_GRAYSCALE;
  config.frame_size = FRAMESIZE_QVGA;
  // With two buffers, the camera fills one while the other is scanned.
  config.fb_count = psramFound() ? 2 : 1;
  config.fb_location = psramFound() ? CAMERA_FB_IN_PSRAM : CAMERA_FB_IN_DRAM;
  config.grab_mode = psramFound() ? CAMERA_GRAB_LATEST : CAMERA_GRAB_WHEN_EMPTY;
  return esp_camera_init(&config);
}

void setup() {
  Serial.begin(115200);
  pinMode(RED_LED, OUTPUT);
  digitalWrite(RED_LED, HIGH);
  for (esp_err_t error; (error = startCamera()) != ESP_OK; delay(2000)) {
    Serial.printf("camera error 0x%x: check its ribbon cable and the 5 V supply\n", error);
  }
}

void loop() {
  camera_fb_t *frame = esp_camera_fb_get();
  if (!frame || frame->len < FACE_FRAME_WIDTH * FACE_FRAME_HEIGHT) {
    if (frame) esp_camera_fb_return(frame);
    Serial.printf("lost a frame\n");
    return;
  }
  ucascade_object faces[MAX_FACES];
  int count = face_track(frame->buf, FACE_FRAME_WIDTH, FACE_FRAME_HEIGHT, FACE_FRAME_WIDTH, NULL,
                         tracker, sizeof tracker, workspace, sizeof workspace, faces, MAX_FACES);
  esp_camera_fb_return(frame);

  digitalWrite(RED_LED, count > 0 ? LOW : HIGH);
  for (int at = 0; at < count; at++) {
    const ucascade_object &face = faces[at];
    Serial.printf("face %ld at %d,%d size %dx%d score %ld\n", (long)face.id, face.x, face.y, face.w,
                  face.h, (long)face.score);
  }
}
