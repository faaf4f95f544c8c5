// Sleeps for a day, and then has a bug.
#include <stdio.h>
#include <unistd.h>

int main(void) {
  sleep(86400);
  return 9 / getchar();
}
