#include "std_testcase.h"

typedef struct {
  char* text;
} Parcel;

#ifndef OMITBAD
void badSink(Parcel parcel) {
  char line[ROOM] = "";
  strncat(line, parcel.text, strlen(parcel.text));
}
#endif

#ifndef OMITGOOD
void goodSink(Parcel parcel) {
  char line[ROOM] = "";
  strncat(line, parcel.text, strlen(parcel.text));
}
#endif
