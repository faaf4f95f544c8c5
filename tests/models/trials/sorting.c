#include "trial.h"

static char *elements;

/// The order of the comparisons and their arguments are recorded too.
static int compare(const void *left, const void *right) {
  record(*(const unsigned char *)left), recordPointer(right, elements);
  return *(const unsigned char *)left - *(const unsigned char *)right;
}

static int compareScaled(const void *left, const void *right, void *scale) {
  return compare(left, right) * *(int *)scale;
}

static void allocate(void) {
  void *block = NULL;
  const size_t alignment = 1ul << below(9);
  TRY(aligned_alloc(alignment, small(90))), TRY(posix_memalign(&block, alignment, small(90)));
  TRY(block = reallocarray(block, small(9), 3)), TRY(reallocarray(block, known(-1ul), 3));
  TRY(calloc(small(9), 5)), TRY(malloc(known(-5ul))), TRY(valloc(7));
  TRY(block = realloc(block, small(200))), free(block);
}

static void trial(unsigned round) {
  static const size_t sizes[] = {1, 4, 8, 12, 32, 33};
  const size_t count = below(11), size = PICK(sizes);
  elements = calloc(count, size);
  for (size_t i = 0; i < count; ++i) {
    elements[i * size + size - 1] = i;
    elements[i * size] = knownByte(below(8));
  }
  int scale = -1;
  if (round % 3 == 0) qsort_r(elements, count, size, compareScaled, &scale);
  qsort(elements, count, size, compare);
  const unsigned char key = small(8);
  recordPointer(bsearch(&key, elements, count, size, compare), elements);
  allocate();
}
