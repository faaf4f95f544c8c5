// Recurses without end.
#include <stdio.h>

static int descend(int depth) { return descend(depth + 1) + 1; }

int main(void) { return getchar() == 'm' ? descend(0) : 0; }
