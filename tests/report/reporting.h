// A project whose suite is reported on.
#pragma once

#include "tests/update/project.h"

namespace breakpath::testing {

/// It has a refuted branch, a switch, a function that is never called, and a bug in line 7.
inline const std::string cinema = R"(#include <stdio.h>
#include <unistd.h>
static int seats[8];
void never(void) { puts("never"); }
static void book(int seat) {
  if (seat > 8) return;
  seats[seat] = 1;
}
int main(void) {
  unsigned char in[2];
  if (read(0, in, 2) != 2) return 9;
  switch (in[0]) {
  case 'b': book(in[1]); break;
  case 'q':
    if (in[0] < 'a')
      never();
    return 1;
  }
  return 0;
}
)";

class Reporting : public Project {
public:
  /// What `breakpath report` prints, warnings included. It has to succeed.
  std::string report(const std::string& words) const {
    return must(Words{product(), "report"} + splitWords(words));
  }
};

} // namespace breakpath::testing
