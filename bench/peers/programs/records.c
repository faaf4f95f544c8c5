// A binary parser of tag, length and value, which trusts one length too far.
// run: --stdin 12
#include <unistd.h>

int main(void) {
  unsigned char in[12], name[6];
  unsigned total = 0;
  read(0, in, sizeof in);
  for (unsigned at = 0; at + 2 <= sizeof in;) {
    const unsigned tag = in[at], length = in[at + 1];
    at += 2;
    if (length > sizeof in - at) return 1;
    for (unsigned i = 0; i < length; i++) {
      if (tag == 1) total += in[at + i];
      if (tag == 2) name[i] = in[at + i];
    }
    at += length;
  }
  return total & 1;
}
