// run: --stdin 0 --arg 0..7 --arg 2
// expect: complete
#include <getopt.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  static const struct option options[] = {{"size", required_argument, NULL, 's'}, {0}};
  char cells[8] = {0};
  opterr = 0;
  const int option = getopt_long(argc, argv, "+v", options, NULL);
  if (option == 's' && optarg[0] >= '0' && optarg[0] <= '8')
    return cells[optarg[0] - '0']; // BUG: out-of-bounds-read
}
