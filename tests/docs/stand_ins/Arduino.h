// As much of the Arduino core as the sketch uses. The serial port and the pins print.
#include <stdint.h>
#include <stdio.h>

enum { LOW, HIGH, OUTPUT = 3 };

static struct {
  void begin(unsigned long) {}
  template <typename... Values> void printf(const char *text, Values... values) {
    ::printf(text, values..., 0);  // with no values, compilers warn of a format that is not literal
  }
} Serial;

inline void pinMode(uint8_t, uint8_t) {}
inline void digitalWrite(uint8_t pin, uint8_t level) { printf("pin %d is %d\n", pin, level); }
inline void delay(uint32_t) {}
inline bool psramFound() { return true; }

void setup();
void loop();

int main() {
  setup();
  for (int next; (next = getchar()) != EOF; loop()) ungetc(next, stdin);
}
