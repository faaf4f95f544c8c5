// Exceptions reach the right handler through destructors, and abort where nothing catches them.
// run: --stdin 2
// expect: complete
#include <stdexcept>
#include <unistd.h>
#include <vector>

static int table[4];
static int unwound;

struct Guard {
  ~Guard() { ++unwound; }
};
struct Tag {
  virtual ~Tag() = default;
};
struct Refusal : Tag, std::runtime_error {
  explicit Refusal(int slot) : std::runtime_error("refused"), slot(slot) {}
  int slot;
};
struct Half {
  Guard guard;
  explicit Half(int value) {
    if (value > 3) throw value;
  }
};

static void refuse(int value) {
  Guard guard;
  if (value > 2) throw Refusal(value % 5);
}

static void promise(int value) noexcept {
  if (value == 'x') throw 1; // BUG: abort
}

int main() {
  unsigned char in[2];
  if (read(0, in, 2) != 2) return 0;
  const int value = in[1];
  switch (in[0]) {
  case 0:
    try {
      try {
        Guard guard;
        refuse(value);
      } catch (const std::logic_error&) {
        return 1;
      } catch (const std::exception& error) {
        unwound += error.what()[0] == 'r';
        throw;
      }
    } catch (Refusal copy) {
      table[copy.slot] = unwound; // BUG: out-of-bounds-write
    }
    break;
  case 1:
    try {
      delete new Half(value);
    } catch (long) {
      return 2;
    } catch (int thrown) {
      return 10 / (thrown - 8 - unwound); // BUG: division-by-zero
    }
    break;
  case 2: return std::vector<int>(3).at(value); // BUG: abort
  case 3:
    try {
      return std::vector<int>(3).at(value);
    } catch (const std::out_of_range&) {
      return table[value & 4]; // BUG: out-of-bounds-read
    }
  case 4: promise(value); break;
  case 5:
    try {
      if (value == 'x') throw "text";
    } catch (...) {
      throw std::invalid_argument("again"); // BUG: abort
    }
  }
  return unwound;
}
