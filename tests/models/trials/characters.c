#include "trial.h"

#include <ctype.h>

#define BOTH(function) (record(function(character)), record((function)(character)))

static void trial(unsigned round) {
  static const int edges[] = {-128, -2, EOF, 0, '\t', ' ', '0', '9', '@', 'A', 'Z', 'a', 'z', 255};
  int character = known(round % 2 ? PICK(edges) : (int)below(384) - 128);
  BOTH(isalnum), BOTH(isalpha), BOTH(isblank), BOTH(iscntrl), BOTH(isdigit), BOTH(isgraph);
  BOTH(islower), BOTH(isprint), BOTH(ispunct), BOTH(isspace), BOTH(isupper), BOTH(isxdigit);
  record(_tolower(character)), record(_toupper(character));
  if (round % 4 == 0) character = known(anyNumber());
  BOTH(tolower), BOTH(toupper), BOTH(isascii), BOTH(toascii);
}
