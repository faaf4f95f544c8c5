// Lets a harness link. Under breakpath, the preloaded runtime's functions come before these.
#include "debugger/runtime/harness_names.h"

#include <stdio.h>
#include <stdlib.h>

static void failAlone(const char* name) {
  fprintf(stderr, "%s works only under `breakpath run` and `breakpath replay`\n", name);
  exit(2);
}

#define STUB(name)                                                                                 \
  void name(void) { failAlone(#name); }
#define NONDET_STUB(type) STUB(__VERIFIER_nondet_##type)
BREAKPATH_HARNESS_ACTIONS(STUB)
BREAKPATH_NONDET_TYPES(NONDET_STUB)
