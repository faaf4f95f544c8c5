// Clearing a huge block costs its own path, and not the run's time or memory.
// run: --stdin 1
// expect: incomplete
#include <cstdio>
#include <cstdlib>
#include <cstring>

int main() {
  const size_t size = size_t{4} << 30;
  const int c = getchar();
  if (c == 'n') delete[] new char[size]();
  if (c == 'm') {
    char* block = static_cast<char*>(malloc(size));
    memset(block, 1, 2 << 20);
    free(block);
  }
  return 100 / (c - 'y'); // BUG: division-by-zero
}
