// Closes every descriptor, and then has a bug.
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int first = getchar();
  for (int descriptor = 0; descriptor < 3; ++descriptor) close(descriptor);
  closefrom(0);
  return 9 / first;
}
