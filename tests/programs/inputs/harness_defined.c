// The program's own definitions of a harness's functions are replaced. Inputs that break an
// assumption leave no path and no gap.
// run: --stdin 0
// expect: complete
#include <stdlib.h>

int __VERIFIER_nondet_int(void) { return 0; }
_Bool __VERIFIER_nondet_bool(void) { return 0; }
double __VERIFIER_nondet_double(void) { return 0; }
void reach_error(void) {}
void assume_abort_if_not(int holds) {
  if (!holds) abort();
}
void klee_make_symbolic(void* object, size_t size, const char* name) {}
void klee_assume(unsigned long holds) {}
int klee_range(int begin, int end, const char* name) { return begin; }

int main(void) {
  int table[4] = {0};
  const int number = __VERIFIER_nondet_int();
  assume_abort_if_not(number > 0);
  if (number <= 0) reach_error();
  if (number == 1) assume_abort_if_not(number == 2), reach_error();
  if (number == 2 && __VERIFIER_nondet_bool()) reach_error();          // BUG: assertion
  if (number == 3 && __VERIFIER_nondet_double() == 2.5) reach_error(); // BUG: assertion
  if (number == 4) return table[klee_range(0, 4, "inside")];
  if (number == 5) return table[klee_range(0, 5, "outside")]; // BUG: out-of-bounds-read
  if (number != 6) return 0;
  klee_make_symbolic(table, sizeof table, "table");
  klee_assume(table[0] < table[3]);
  if (table[0] == table[3]) reach_error();
  return 10 / (table[3] == 77 ? 0 : 1); // BUG: division-by-zero
}
