// What all of our own cases share.
#ifndef STD_TESTCASE_H
#define STD_TESTCASE_H

#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

// The size of most buffers. A test changes it, to show that no size is special.
#define ROOM 12

typedef struct {
  int left;
  int right;
} Pair;

#ifdef __cplusplus
extern "C" {
#endif

extern int switchedOn;
int coinFlip(void);
void showText(const char* text);
void showNumber(long number);

#ifdef __cplusplus
}
#endif

#endif
