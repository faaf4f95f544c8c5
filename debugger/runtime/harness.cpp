// What harnesses for KLEE and for SV-COMP call. interp/models/stdlib/harness.cpp predicts these.
#include "debugger/runtime/runtime.h"

#include <cerrno>
#include <cstdlib>
#include <sys/mman.h>

extern "C" __attribute__((weak, visibility("default"))) void __asan_loadN(const void*, uint64_t);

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

/// As InputFunctions numbers them: after the served functions, of which one is an action too.
consteval unsigned numberOfAction(const char* action) {
  unsigned number = sizeof servedFunctions / sizeof *servedFunctions;
  for (const char* const* each = harnessActions; !equal(*each, action); ++each)
    number += !equal(*each, objectFunction);
  return number;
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

BREAKPATH_EXPORT void klee_check_memory_access(const char* address, uint64_t size) {
  if (__asan_loadN && size > 0) __asan_loadN(address, size);
  const volatile char* bytes = address;
  for (uint64_t i = 0; i < size; ++i) static_cast<void>(+bytes[i]);
}

BREAKPATH_EXPORT uint64_t klee_is_symbolic() {
  return breakpathNextInput(numberOfAction("klee_is_symbolic"));
}
BREAKPATH_EXPORT uint64_t klee_get_obj_size() {
  return breakpathNextInput(numberOfAction("klee_get_obj_size"));
}
BREAKPATH_EXPORT unsigned klee_is_replay() {
  return !isDebugged() && !control().isForkServer && !*control().fuzzerFolder;
}
BREAKPATH_EXPORT int klee_get_errno() { return errno; }

BREAKPATH_EXPORT float klee_get_valuef(float value) { return value; }
BREAKPATH_EXPORT double klee_get_valued(double value) { return value; }
BREAKPATH_EXPORT int64_t klee_get_valuel(int64_t value) { return value; }
BREAKPATH_EXPORT int64_t klee_get_valuell(int64_t value) { return value; }
BREAKPATH_EXPORT int32_t klee_get_value_i32(int32_t value) { return value; }
BREAKPATH_EXPORT int64_t klee_get_value_i64(int64_t value) { return value; }

BREAKPATH_EXPORT void klee_define_fixed_object(uint64_t address, uint64_t size) {
  const int before = errno;
  // Objects may share a page, which is then there already.
  for (uint64_t page = pageFloor(address); page < address + size; page += pageSize) [[maybe_unused]]
    const void* mapped = mmap(reinterpret_cast<void*>(page), pageSize, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  errno = before;
}

BREAKPATH_EXPORT void klee_prefer_cex() {}
BREAKPATH_EXPORT void klee_posix_prefer_cex() {}
BREAKPATH_EXPORT void klee_print_range() {}
BREAKPATH_EXPORT void klee_stack_trace() {}
BREAKPATH_EXPORT void klee_mark_global() {}
BREAKPATH_EXPORT void klee_set_forking() {}
BREAKPATH_EXPORT void klee_open_merge() {}
BREAKPATH_EXPORT void klee_close_merge() {}
BREAKPATH_EXPORT void klee_warning() {}
BREAKPATH_EXPORT void klee_warning_once() {}
BREAKPATH_EXPORT void klee_print_expr() {}

} // namespace breakpath::runtime
