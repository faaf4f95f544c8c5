// Native code that is given `argv` can reach every argument.
// run: --stdin 0 --arg 2
// expect: incomplete reason=fixed-value
int starts_with_dash(char** words);

int main(int argc, char** argv) { return starts_with_dash(argv); }

// file: helper.c -g0
int starts_with_dash(char** words) { return words[1][0] == '-'; }
