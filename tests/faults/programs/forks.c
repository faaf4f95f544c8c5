// Leaves a child that would live for ever.
#include <stdio.h>
#include <unistd.h>

int main(void) {
  if (getchar() == 'm' && fork() == 0) {
    setsid();
    pause();
  }
}
