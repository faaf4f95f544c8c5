#include "trial.h"

#include <getopt.h>

static const char *const samples[] = {
    "-a", "-ab", "-bvalue", "-b", "-c", "-cx", "-ax", "-:", "-\xe9", "-", "--", "file", "", "--all",
    "--al", "--a", "--all=1", "--block", "--block=7", "--bl", "--colour", "--col=", "--colo", "--=",
    "--nothing", "-all", "-bl", "-colour", "-z"};
static int flag;
static const struct option options[] = {
    {"all", no_argument, &flag, 5},           {"almost", no_argument, NULL, 'm'},
    {"block", required_argument, NULL, 'b'},  {"colour", optional_argument, NULL, 'c'},
    {"color", optional_argument, NULL, 'c'},  {0}};

static void trial(unsigned round) {
  static const char *const syntaxes[] = {"ab:c::", ":ab:c::", "+ab:c", "-:ab:", ""};
  const char *letters = PICK(syntaxes);
  char *words[7] = {"program"};
  const int count = 1 + below(6);
  for (int i = 1; i < count; ++i) {
    const char *sample = PICK(samples);
    words[i] = malloc(ROOM);
    for (size_t at = 0; at == 0 || sample[at - 1]; ++at) words[i][at] = knownByte(sample[at]);
  }
  optind = opterr = flag = 0;
  for (int result = 0, index = -1; result != -1;) {
    result = round % 3 == 0   ? getopt(count, words, letters)
             : round % 3 == 1 ? getopt_long(count, words, letters, options, &index)
                              : getopt_long_only(count, words, letters, options, &index);
    record(result), record(optind), record(optopt), record((long)optarg), record(index), record(flag);
  }
  for (int i = 1; i < count; ++i) record((long)words[i]);
}
