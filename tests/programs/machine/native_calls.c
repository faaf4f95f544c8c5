// Input waits in arguments, temporaries and half-done expressions while the machine runs a call.
// run: --stdin 3
// expect: complete
#define _GNU_SOURCE
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <errno.h>
#include <time.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/stat.h>
// link: -lm
typedef struct { long a, b, c; } big;
typedef struct { float x, y; } pt;
static int g;
static int bump(void) { getppid(); return ++g; }
static int add3(int a, int b, int c) { return a * 100 + b * 10 + c; }
static big pass(big v, int *p) { getppid(); v.b = *p; getppid(); return v; }
static pt half(pt p) { getppid(); p.x /= 2; return p; }
static int *id(int *p) { return p; }
static long many(int a, int b, int c, int d, int e, int f, int h, char i, long j) { getppid(); if (h > 100) getppid(); return h + i + j; }
int main(int argc, char **argv) {
  int c = getchar(), a = getchar(), b = getchar();
  switch (c) {
  case 0: assert(a * 2 + bump() + (b > 9 ? bump() : 0) != 43); break; // BUG: assertion
  case 1: g = a; assert(add3(g, bump(), g) != 7000); break;
  case 2: { big v = {a, 2, 3}; v = pass(v, &b); if (v.a > 5) getppid(); assert(v.a + v.b != 400); break; } // BUG: assertion
  case 3: { pt p = {a, 1}; p = half(p); assert(p.x != 4); break; } // BUG: assertion
  case 4: assert(many(1,2,3,4,5,6,a,b,b) != 500); break; // BUG: assertion
  case 5: { time_t t = 0; struct tm *m = gmtime(&t); assert(m->tm_year + a != 100); break; } // BUG: assertion
  case 6: { char *p = mmap(0, 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); p[a] = b; getppid(); assert(p[7] != 9); munmap(p, 4096); break; } // BUG: assertion
  case 8: { struct stat s; stat("/", &s); assert(!S_ISDIR(s.st_mode) || a != 3); break; } // BUG: assertion
  case 10: assert(sqrt(g + 16.0) + a != 9); break; // BUG: assertion
  case 11: { int x[2] = {0}; *id(&x[a & 1]) += bump(); assert(x[1] == 0); break; } // BUG: assertion
  case 12: { int *p = &(int){a}; getppid(); *p += 1; if (b) getppid(); assert(*p != 9); break; } // BUG: assertion
  case 13: { char *p; posix_memalign((void **)&p, 64, 10); p[a & 15] = 1; break; } // BUG: out-of-bounds-write
  case 14: { char *p = aligned_alloc(16, 16); p[a & 31] = 1; break; } // BUG: out-of-bounds-write
  case 15: { _Alignas(64) char x[5]; x[0] = a; getppid(); if (b) getppid(); x[b & 7] = 1; break; } // BUG: out-of-bounds-write
  case 16: return argv[argc][a & 1]; // BUG: null-dereference
  case 17: { char *s; asprintf(&s, "%d", 12); s[a & 3] = 1; free(s); break; } // BUG: out-of-bounds-write
  case 18: { errno = a; getppid(); assert(errno != 5); break; } // BUG: assertion
  case 19: { int n = 0; for (int i = 0; i < 300; i++) n += getppid() > 0; assert(n + a != 305); break; } // BUG: assertion
  }
}
