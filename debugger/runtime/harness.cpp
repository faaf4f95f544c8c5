// What harnesses for KLEE and for SV-COMP call. interp/models/stdlib/harness.cpp predicts these.
#include "debugger/runtime/runtime.h"

#include <cstdlib>

namespace breakpath::runtime {
namespace {

/// Comes back in rax and in xmm0, so it is whatever number the caller expects.
struct AnyNumber {
  uint64_t integer;
  double floating;
};

AnyNumber nextNumber(unsigned function) {
  const uint64_t bits = breakpathNextInput(function);
  return {bits, __builtin_bit_cast(double, bits)};
}

void fillObject(void* object, uint64_t size) {
  for (uint64_t i = 0; i < size; ++i)
    static_cast<uint8_t*>(object)[i] = breakpathNextInput(numberOf(objectFunction));
}

template <typename Number>
Number nextObject() {
  Number number = 0;
  fillObject(&number, sizeof number);
  return number;
}

/// No test that breakpath wrote gets to the exit, unless the program has changed since.
void assume(bool holds) {
  if (!holds) exit(0);
}

} // namespace

#define NONDET(type)                                                                               \
  BREAKPATH_EXPORT AnyNumber __VERIFIER_nondet_##type() {                                          \
    return nextNumber(numberOf("__VERIFIER_nondet_" #type));                                       \
  }
BREAKPATH_NONDET_TYPES(NONDET)
#undef NONDET

BREAKPATH_EXPORT void klee_make_symbolic(void* object, uint64_t size) { fillObject(object, size); }
BREAKPATH_EXPORT int klee_int() { return nextObject<int>(); }

BREAKPATH_EXPORT int klee_range(int begin, int end) {
  const int number = nextObject<int>();
  assume(begin <= number && number < end);
  return number;
}

BREAKPATH_EXPORT uint64_t klee_choose(uint64_t count) {
  const auto number = nextObject<uint64_t>();
  assume(number < count);
  return number;
}

BREAKPATH_EXPORT void klee_assume(uint64_t condition) { assume(condition != 0); }
BREAKPATH_EXPORT void __VERIFIER_assume(int condition) { assume(condition != 0); }
BREAKPATH_EXPORT void assume_abort_if_not(int condition) { assume(condition != 0); }
BREAKPATH_EXPORT void klee_silent_exit(int status) { exit(status); }

BREAKPATH_EXPORT void klee_abort() { abort(); }
BREAKPATH_EXPORT void klee_report_error() { abort(); }
BREAKPATH_EXPORT void __VERIFIER_error() { abort(); }
BREAKPATH_EXPORT void reach_error() { abort(); }

BREAKPATH_EXPORT void klee_prefer_cex() {}
BREAKPATH_EXPORT void klee_warning() {}
BREAKPATH_EXPORT void klee_warning_once() {}
BREAKPATH_EXPORT void klee_print_expr() {}

} // namespace breakpath::runtime
