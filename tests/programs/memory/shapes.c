// Ordinary mistakes, in many shapes of object and access.
// run: --stdin 3
// expect: complete
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct node { int key; struct node *next; char name[4]; };
typedef struct { int v[3]; } triple;
static triple make(int a) { triple t = {{a, a + 1, a + 2}}; return t; }
static int counter(void) { static int n; return ++n; }
int gl[4] = {1,2,3,0};
static const char *names[] = {"zero", "one", "two", NULL};
int main(void) {
  int c = getchar(), a = getchar(), b = getchar();
  switch (c) {
  case 0: { struct node n[3] = {{1, &n[1]}, {2, &n[2]}, {3, 0}}; struct node *p = &n[a % 3];
    return p->next->key; } // BUG: null-dereference
  case 1: return names[a & 3][0]; // BUG: null-dereference
  case 2: return 10 / gl[a & 3]; // BUG: division-by-zero
  case 3: { int *p = a ? &gl[0] : &b; *p = 0; return 5 / b; } // BUG: division-by-zero
  case 4: return make(a).v[b & 3]; // BUG: out-of-bounds-read sanitizers-miss: a temporary
  case 5: { char s[4]; int i = 0; s[i++] = a; s[i += (b & 3)] = 1; break; } // BUG: out-of-bounds-write
  case 6: { int *rows[2] = {malloc(8), malloc(4)}; rows[a & 1][b & 1] = 1; break; } // BUG: out-of-bounds-write
  case 7: { char buf[8]; char *p = buf; while (a-- > 250) *p++ = 1, *p++ = 2; break; } // BUG: out-of-bounds-write
  case 8: { char m[2][3]; m[1][a & 3] = 1; break; } // BUG: out-of-bounds-write
  case 10: { char *p = malloc(a); if (p) p[0] = 1; break; } // BUG: out-of-bounds-write sanitizers-miss: a block of no bytes gets one
  case 11: { unsigned char len = a + 200; char *p = malloc(len); memset(p, 0, a + 200); break; } // BUG: out-of-bounds-write
  case 12: { struct node *p = a == 7 ? 0 : calloc(1, sizeof *p); p->name[2] = 1; break; } // BUG: null-dereference
  case 13: return (int[]){1, 2}[counter() + (a & 1)]; // BUG: out-of-bounds-read
  case 14: return 1 / (getchar() + a); // BUG: division-by-zero
  case 15: { int x = a - 1 - 0x7fffffff; return x % (b - 2); } // BUG: division-by-zero division-overflow
  case 16: { char big[1 << 16]; big[a * 300] = 1; break; } // BUG: out-of-bounds-write
  case 17: { short *p = (short *)malloc(3); p[a & 1] = 1; break; } // BUG: out-of-bounds-write
  case 18: { struct { char n[3]; int f : 3; } *p = malloc(2); p->f = 1; break; } // BUG: out-of-bounds-write
  case 19: { char x[3], *p = x + (a & 3); *p += 1; break; } // BUG: out-of-bounds-read
  case 20: { double d[2] = {0}; d[a % 3] = 1.5; break; } // BUG: out-of-bounds-write
  case 21: { triple t[2] = {0}; triple u = t[a % 3]; return u.v[0]; } // BUG: out-of-bounds-read
  case 22: { long double d[2]; d[a % 3] = 1.5; break; } // BUG: out-of-bounds-write
  case 23: { struct big { char x[300]; } t[2] = {0}, u = t[a % 3]; return u.x[0]; } // BUG: out-of-bounds-read
  }
}
