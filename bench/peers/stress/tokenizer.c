// Many short paths with easy conditions: the cost of a path itself shows.
// run: --stdin 5 --coverage path
#include <unistd.h>

enum state { BETWEEN, NUMBER, WORD, QUOTED };

int main(void) {
  unsigned char in[5];
  enum state state = BETWEEN;
  int tokens = 0;
  if (read(0, in, sizeof in) != sizeof in) return 0;
  for (unsigned i = 0; i < sizeof in; i++) {
    unsigned char c = in[i];
    if (state == QUOTED) {
      if (c == '"') state = BETWEEN;
    } else if (c == '"') {
      state = QUOTED, tokens++;
    } else if (c >= '0' && c <= '9') {
      if (state == BETWEEN) state = NUMBER, tokens++;
    } else if (c >= 'a' && c <= 'z') {
      if (state != WORD) state = WORD, tokens++;
    } else {
      state = BETWEEN;
    }
  }
  return tokens;
}
