// The bug sits behind a table-driven checksum of the input.
// run: --stdin 12
#include <stdint.h>
#include <unistd.h>

static uint32_t table[256];

static uint32_t checksum(const uint8_t *bytes, int count) {
  uint32_t sum = ~0u;
  for (int i = 0; i < count; i++) sum = table[(sum ^ bytes[i]) & 255] ^ (sum >> 8);
  return ~sum;
}

int main(void) {
  for (uint32_t n = 0; n < 256; n++) {
    uint32_t entry = n;
    for (int bit = 0; bit < 8; bit++) entry = entry & 1 ? 0xedb88320 ^ (entry >> 1) : entry >> 1;
    table[n] = entry;
  }
  struct { uint8_t body[8]; uint32_t sum; } frame;
  char channels[17];
  if (read(0, &frame, sizeof frame) != sizeof frame) return 0;
  if (checksum(frame.body, 8) != frame.sum) return 0;
  if (frame.body[0] <= 17) channels[frame.body[0]] = 1; // BUG: out-of-bounds-write
  return 0;
}
