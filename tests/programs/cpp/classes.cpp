// References, constructors, destructors and temporaries run in the compiler's order, and a bug in
// any of them is placed there. The journal would show a wrong order as a divergence.
// run: --stdin 2
// expect: complete
#include <unistd.h>

static char journal[64];
static int written;

struct Noisy {
  char name;
  explicit Noisy(char name) : name(name) { journal[written++] = name; }
  Noisy(const Noisy& other) : name(other.name + 1) { journal[written++] = 'c'; }
  ~Noisy() { journal[written++] = name - 32; }
  Noisy operator+(const Noisy& other) const { return Noisy(other.name); }
  explicit operator bool() const { return name != 'z'; }
};

static Noisy named() {
  Noisy result('n');
  result.name = 'o';
  return result;
}

static int byValue(Noisy first, Noisy second = Noisy('d')) { return first.name - second.name; }

class Stack {
public:
  Stack() : Stack(0) {}
  explicit Stack(int top) : top_(top) {}
  Stack& push(int value) {
    items_[top_++] = value; // BUG: out-of-bounds-write sanitizers-miss: within the object
    return *this;
  }
  int& operator[](int index) { return items_[index]; }

private:
  int items_[4] = {};
  int top_;
};

struct Divider {
  const int& by;
  ~Divider() { written = 100 / by; } // BUG: division-by-zero
};

template <typename T, int N> struct Ring {
  T slots[N];
  T& at(unsigned index) { return slots[index % (N + 1)]; }
};

enum class Mode : unsigned char { Order, Push, Divide, Template, Bind };
struct Point {
  int x, y;
};

int main() {
  unsigned char in[2];
  if (read(0, in, 2) != 2) return 0;
  const int value = in[1];
  switch (static_cast<Mode>(in[0])) {
  case Mode::Order: {
    const Noisy& kept = Noisy('a') + Noisy('b');
    Noisy pair[2] = {Noisy('p'), named()};
    byValue(kept);
    if (value == 1 && Noisy('q')) return 1;
    for (Noisy each : pair)
      if (value == 2) break;
    return written;
  }
  case Mode::Push: Stack(value % 5).push(1); return Stack()[0];
  case Mode::Divide: {
    Divider divider{value};
    if (value > 9) return 2;
    break;
  }
  case Mode::Template: {
    Ring<short, 3> ring{};
    ring.at(value) = 1; // BUG: out-of-bounds-write
    break;
  }
  case Mode::Bind: {
    int cells[3] = {};
    auto [x, y] = Point{value & 3, 1};
    int& alias = x > y ? x : y;
    return cells[alias]; // BUG: out-of-bounds-read
  }
  }
  return 0;
}
