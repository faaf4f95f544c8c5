// `strtok` remembers its place, which differs from path to path.
// run: --stdin 7
// expect: complete
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(void) {
  char line[8] = "";
  if (read(0, line, 7) != 7) return 0;
  const char *command = strtok(line, " ");
  if (!command || strcmp(command, "div") != 0) return 0;
  // A native call, so that the process catches up between the two.
  getpid();
  const char *operand = strtok(NULL, " ");
  return operand ? 100 / (atoi(operand) - 42) : 0; // BUG: division-by-zero
}
