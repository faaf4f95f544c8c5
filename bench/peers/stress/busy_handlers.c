// Input picks among handlers that each do real work on other data.
// run: --stdin 4 --coverage path
#include <unistd.h>

static unsigned long churn(unsigned long state, int rounds) {
  for (int i = 0; i < rounds; i++) state = state * 6364136223846793005ul + (state >> 29) + 1;
  return state;
}

int main(void) {
  unsigned char in[4];
  unsigned long state = 1;
  if (read(0, in, sizeof in) != sizeof in) return 0;
  for (int i = 0; i < 4; i++) {
    if (in[i] == 'a') state = churn(state, 50000);
    else if (in[i] == 'b') state = churn(state + 1, 100000);
  }
  return state & 1;
}
