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

/* Findings. */
__attribute__((__noreturn__)) void klee_abort(void);
__attribute__((__noreturn__)) void klee_report_error(const char* file, int line,
                                                     const char* message, const char* suffix);
#define klee_assert(condition)                                                                     \
  ((condition) ? (void)0                                                                           \
               : klee_report_error(__FILE__, __LINE__, "assertion `" #condition "` fails", ""))

/* These do nothing. */
void klee_warning(const char* message);
void klee_warning_once(const char* message);
void klee_print_expr(const char* message, ...);
#define klee_open_merge() ((void)0)
#define klee_close_merge() ((void)0)

#ifdef __cplusplus
}
#endif

#endif
