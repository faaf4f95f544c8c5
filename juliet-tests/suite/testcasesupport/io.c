#include "std_testcase.h"

int switchedOn = 1;

int coinFlip(void) { return rand() & 1; }

void showText(const char* text) { printf("<%s>\n", text); }

void showNumber(long number) { printf("<%ld>\n", number); }
