// Through a struct that is passed by value.
#include "std_testcase.h"

typedef struct {
  char* text;
} Parcel;

#ifndef OMITBAD
void badSink(Parcel parcel);

void bad(void) {
  char text[2 * ROOM] = "";
  memset(text, 'x', ROOM);
  Parcel parcel = {text};
  badSink(parcel);
}
#endif

#ifndef OMITGOOD
void goodSink(Parcel parcel);

void good(void) {
  char text[2 * ROOM] = "";
  memset(text, 'x', ROOM - 1);
  Parcel parcel = {text};
  goodSink(parcel);
}
#endif

#include "entry.h"
