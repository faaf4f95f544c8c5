// Through a virtual call on a reference.
#include "std_testcase.h"

#include "CWE121_Stack__alloca_memcpy_81.h"

#ifndef OMITBAD
void bad() {
  const Sink& sink = BadSink();
  sink.take(static_cast<char*>(alloca(ROOM)));
}
#endif

#ifndef OMITGOOD
void good() {
  const Sink& sink = GoodSink();
  sink.take(static_cast<char*>(alloca(ROOM)));
}
#endif

#include "entry.h"
