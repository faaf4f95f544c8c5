// The functions that verification harnesses call and expect their tool to define. Also read by C.
#pragma once

// clang-format off
/// Each follows `__VERIFIER_nondet_`.
#define BREAKPATH_NONDET_TYPES(X)                                                                  \
  X(bool) X(_Bool) X(char) X(schar) X(uchar) X(short) X(ushort) X(int) X(uint) X(unsigned) X(long) \
  X(ulong) X(longlong) X(ulonglong) X(float) X(double) X(size_t) X(loff_t) X(sector_t) X(u8)       \
  X(u16) X(u32) X(u64)

#define BREAKPATH_HARNESS_ACTIONS(X)                                                               \
  X(klee_make_symbolic) X(klee_int) X(klee_range) X(klee_choose) X(klee_assume)                    \
  X(klee_silent_exit) X(klee_abort) X(klee_report_error) X(klee_prefer_cex) X(klee_warning)        \
  X(klee_warning_once) X(klee_print_expr) X(__VERIFIER_assume) X(assume_abort_if_not)              \
  X(__VERIFIER_error) X(reach_error) X(klee_posix_prefer_cex) X(klee_check_memory_access)          \
  X(klee_is_symbolic) X(klee_get_obj_size) X(klee_is_replay) X(klee_get_errno) X(klee_get_valuef)  \
  X(klee_get_valued) X(klee_get_valuel) X(klee_get_valuell) X(klee_get_value_i32)                  \
  X(klee_get_value_i64) X(klee_define_fixed_object) X(klee_print_range) X(klee_stack_trace)        \
  X(klee_mark_global) X(klee_set_forking) X(klee_open_merge) X(klee_close_merge)
// clang-format on
