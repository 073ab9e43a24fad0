// A camera driver whose frames come from standard input. It fails to start once, loses its first
// frame, and aborts if a buffer is not given back.
#include <assert.h>
#include <stdint.h>
#include <stdio.h>

typedef int esp_err_t;
enum { ESP_OK };
enum ledc_timer_t { LEDC_TIMER_0 };
enum ledc_channel_t { LEDC_CHANNEL_0 };
enum pixformat_t { PIXFORMAT_RGB565, PIXFORMAT_GRAYSCALE };
enum framesize_t { FRAMESIZE_96X96, FRAMESIZE_QVGA };
enum camera_fb_location_t { CAMERA_FB_IN_PSRAM, CAMERA_FB_IN_DRAM };
enum camera_grab_mode_t { CAMERA_GRAB_WHEN_EMPTY, CAMERA_GRAB_LATEST };

struct camera_config_t {
  int pin_pwdn, pin_reset, pin_xclk, pin_sccb_sda, pin_sccb_scl, pin_vsync, pin_href, pin_pclk;
  int pin_d0, pin_d1, pin_d2, pin_d3, pin_d4, pin_d5, pin_d6, pin_d7, xclk_freq_hz;
  ledc_timer_t ledc_timer;
  ledc_channel_t ledc_channel;
  pixformat_t pixel_format;
  framesize_t frame_size;
  size_t fb_count;
  camera_fb_location_t fb_location;
  camera_grab_mode_t grab_mode;
};

struct camera_fb_t {
  uint8_t *buf;
  size_t len;
};

static int camera_starts, camera_frames, camera_lent;

inline esp_err_t esp_camera_init(const camera_config_t *config) {
  assert(config->pixel_format == PIXFORMAT_GRAYSCALE && config->frame_size == FRAMESIZE_QVGA);
  return camera_starts++ ? 0 : 0x105;
}

inline camera_fb_t *esp_camera_fb_get() {
  static uint8_t pixels[320 * 240];
  static camera_fb_t frame = {pixels, 0};
  assert(camera_starts == 2 && !camera_lent);
  if (!camera_frames++) return NULL;
  camera_lent = 1;
  frame.len = fread(pixels, 1, sizeof pixels, stdin);
  return &frame;
}

inline void esp_camera_fb_return(camera_fb_t *) { camera_lent = 0; }
