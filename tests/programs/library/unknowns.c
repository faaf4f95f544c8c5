// Results of library functions stay unknowns until a decision needs them, and calls that only print
// or overwrite concretize nothing.
// run: --stdin 7
// link: -lm -pthread
// expect: complete
#include <err.h>
#include <math.h>
#include <pthread.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int main(void) {
  struct {
    pthread_mutex_t lock;
    char text[8];
  } shared = {PTHREAD_MUTEX_INITIALIZER};
  int bins[10] = {0};
  read(0, shared.text, 7);
  if (shared.text[0] == 'f') {
    const double value = atof(shared.text + 1);
    if (value == 25e30) abort(); // BUG: abort
    if (value >= 0 && value <= 100) bins[(int)(value / 10)] = 1; // BUG: out-of-bounds-write
    printf("%f\n", pow(value, 0.3));
  } else if (shared.text[0] == 's') {
    bins[(int)sqrt(shared.text[1] & 63)] = 1;
    bins[(int)sqrt(shared.text[1] & 127)] = 1; // BUG: out-of-bounds-write
  } else if (shared.text[0] == 'l') {
    pthread_mutex_lock(&shared.lock);
    getpwuid(getuid());
    strftime(shared.text, sizeof shared.text, "%Y", &(struct tm){.tm_year = 101});
    errx(shared.text[0] - '2', "%.2s", shared.text + 5);
  }
  return bins[0];
}
