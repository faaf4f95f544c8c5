// Library calls that run natively have their pointers checked.
// run: --stdin 1
// expect: complete
// sanitizers-miss: they have no interceptor for several of these
#include <arpa/inet.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

int main(void) {
  char small[8], roomy[64], unended[2] = {'/', '/'};
  char* freed = strdup("/");
  free(freed);
  const time_t start = 0;
  char path[4096];
  struct tm date, blank;
  gmtime_r(&start, &date);
  struct pollfd watched = {1, POLLOUT, 0};
  struct iovec part = {unended, 3};
  struct stat status;
  FILE* own = tmpfile();
  fputs("incomprehensible\n", own);
  rewind(own);

  switch (getchar()) {
  case 0: return strftime(small, 32, "%Y-%m-%d", &date); // BUG: out-of-bounds-write
  case 1: return strftime(small, 32, "%Y", &date); // BUG: oversized-limit
  case 2: return access(freed, F_OK); // BUG: use-after-free
  case 3: return access(unended, F_OK); // BUG: out-of-bounds-read
  case 4: return poll(&watched, 2, 0); // BUG: out-of-bounds-read
  case 5: return fscanf(own, "%s", small); // BUG: out-of-bounds-write
  case 6: return writev(1, &part, 1); // BUG: out-of-bounds-read
  case 7: return !asctime_r(&date, small); // BUG: out-of-bounds-write
  case 8:
    fstat(-1, &status);
    return status.st_size > 0 ? puts("full") : 0; // BUG: uninitialized-read
  case 10: return readlink("/proc/self/cwd", path, sizeof path) > 0 && strlen(path); // BUG: uninitialized-read
  case 11: return mktime(&blank) < 0; // BUG: uninitialized-read
  case 9: return fscanf(own, "%s", roomy) + !!strftime(roomy, sizeof roomy, "%c", &date);
  }
  return 0;
}
