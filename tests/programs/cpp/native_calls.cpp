// What lives inside libstdc++ runs natively, from the user's code, from a header or from an implicit
// destructor, and may throw. Input that it does not reach stays free.
// run: --inputs named --stdin 2 --access-budget 50000
// expect: complete
#include <fstream>
#include <mutex>
#include <string>
#include <unistd.h>
#include <vector>

static int table[4];

static std::string describe(int length) {
  std::ifstream file("/no/such/file");
  std::string text(length, 'x');
  if (!(file >> length)) text += "y";
  return text;
}

int main() {
  const std::vector<int> many(100000, 1);
  unsigned char in[2];
  if (read(0, in, 2) != 2) return 0;
  const int last = in[1] & many.back();
  if (in[0] == 0) {
    const size_t length = describe(2).size();
    table[length + last] = 1; // BUG: out-of-bounds-write
  } else if (in[0] == 1) {
    try {
      std::locale missing("no such locale");
    } catch (const std::runtime_error&) {
      table[3 + last] = 1; // BUG: out-of-bounds-write
    }
  } else if (in[0] == 2) {
    std::mutex mutex;
    const std::lock_guard<std::mutex> guard(mutex);
    return 1 / last; // BUG: division-by-zero
  }
  return 0;
}
