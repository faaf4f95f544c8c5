#include <stdio.h>

int main(void) { return getchar() == 'x' ? puts("x") : 0; }
