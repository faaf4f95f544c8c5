/* What a harness written for KLEE needs in order to run under breakpath. See docs/inputs.md. */
#ifndef BREAKPATH_KLEE_H
#define BREAKPATH_KLEE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Input. Tests and findings show it under `name`. */
void klee_make_symbolic(void* object, size_t size, const char* name);
int klee_int(const char* name);
/* From `begin` up to, but not including, `end`. */
int klee_range(int begin, int end, const char* name);
/* Below `count`. */
uintptr_t klee_choose(uintptr_t count);

/* Inputs that break an assumption, or reach a silent exit, get no test. */
void klee_assume(uintptr_t condition);
__attribute__((__noreturn__)) void klee_silent_exit(int status);
/* The input of a later finding meets the condition if it can. */
void klee_prefer_cex(void* object, uintptr_t condition);
void klee_posix_prefer_cex(void* object, uintptr_t condition);

/* Findings. */
__attribute__((__noreturn__)) void klee_abort(void);
__attribute__((__noreturn__)) void klee_report_error(const char* file, int line,
                                                     const char* message, const char* suffix);
#define klee_assert(condition)                                                                     \
  ((condition) ? (void)0                                                                           \
               : klee_report_error(__FILE__, __LINE__, "assertion `" #condition "` fails", ""))
/* Is checked as a read of those bytes. */
void klee_check_memory_access(const void* address, size_t size);

/* Only the analysis knows these, so a test holds their results. */
unsigned klee_is_symbolic(uintptr_t value);
size_t klee_get_obj_size(void* pointer);
/* 1 under `breakpath replay`, and 0 otherwise. */
unsigned klee_is_replay(void);
int klee_get_errno(void);

/* Each gives its argument, with all the values that it can have. */
float klee_get_valuef(float value);
double klee_get_valued(double value);
long klee_get_valuel(long value);
__extension__ long long klee_get_valuell(long long value);
int32_t klee_get_value_i32(int32_t value);
int64_t klee_get_value_i64(int64_t value);

/* Maps zeroed memory there, such as for the registers of a device. */
void klee_define_fixed_object(void* address, size_t size);

/* These do nothing. */
void klee_warning(const char* message);
void klee_warning_once(const char* message);
void klee_print_expr(const char* message, ...);
void klee_print_range(const char* name, int value);
void klee_stack_trace(void);
void klee_mark_global(void* object);
void klee_set_forking(unsigned isAllowed);
void klee_open_merge(void);
void klee_close_merge(void);

#ifdef __cplusplus
}
#endif

#endif
