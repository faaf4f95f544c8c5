// Overwrites its return address, in assembly that no check sees.
#include <stdio.h>

static void smash(void) { __asm__ volatile("movq $0x41414141, 8(%rbp)"); }

int main(void) {
  if (getchar() == 'm') smash();
}
