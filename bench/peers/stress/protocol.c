// 5^24 paths through a state machine. One long, exact conversation overflows the queue.
// run: --stdin 24
#include <unistd.h>

enum state { IDLE, GREETED, READY, PENDING };

int main(void) {
  char in[24], queue[8];
  enum state state = IDLE;
  int queued = 0;
  if (read(0, in, sizeof in) != sizeof in) return 0;
  for (int i = 0; i < 24; i++) {
    if (in[i] == 'H') state = GREETED, queued = 0;
    else if (in[i] == 'A') state = state == GREETED ? READY : IDLE;
    else if (in[i] == 'P') state = state == READY ? PENDING : IDLE;
    else if (in[i] == 'K' && state == PENDING) {
      queue[queued++] = 1; // BUG: out-of-bounds-write
      state = READY;
    } else state = IDLE;
  }
  return 0;
}
