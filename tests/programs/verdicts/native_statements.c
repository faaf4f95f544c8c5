// Statements that the process finishes are checked, and so is all that they call.
// run: --stdin 1
// expect: complete
#include <complex.h>
#include <emmintrin.h>
#include <stdio.h>
#include <stdlib.h>

static int sum(const int* values, int count) {
  int total = 0;
  for (int i = 0; i < count; i++) total += values[i]; // BUG: out-of-bounds-read
  return total;
}

int main(void) {
  double complex* points = calloc(2, sizeof *points);
  float* samples = calloc(6, sizeof *samples);
  int* counts = calloc(3, sizeof *counts);
  double complex z = I;
  const int choice = getchar();
  if (choice == 0) points[2] = z * z; // BUG: out-of-bounds-write
  if (choice == 1) z = z * z + sum(counts, 4);
  if (choice == 2) _mm_storeu_ps(samples + 4, _mm_set1_ps(1)); // BUG: out-of-bounds-write
  if (choice == 3) points[1] = z * z + sum(counts, 3);
  return 0;
}
