// A clock that is input also stores its reading through its argument.
// run: --stdin 0 --input-function time --input-function gettimeofday --input-function clock_gettime
// expect: complete
#include <assert.h>
#include <sys/time.h>
#include <time.h>

int main(void) {
  time_t stored;
  struct timeval coarse;
  struct timespec fine;
  const time_t returned = time(&stored);
  gettimeofday(&coarse, NULL);
  clock_gettime(CLOCK_REALTIME, &fine);
  assert(returned == stored && coarse.tv_usec < 1000000 && fine.tv_nsec < 1000000000);
  assert(stored != 1L << 31);                             // BUG: assertion
  assert(coarse.tv_sec != 5 || coarse.tv_usec != 999999); // BUG: assertion
  assert(fine.tv_sec != 7 || fine.tv_nsec != 123456789);  // BUG: assertion
  return 0;
}
