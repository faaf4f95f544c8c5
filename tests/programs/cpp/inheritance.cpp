// Virtual calls through several and virtual bases, casts between them, and pointers to members.
// run: --stdin 2
// expect: complete
#include <typeinfo>
#include <unistd.h>

static int table[4];

struct Root {
  int id = 1;
  virtual ~Root() { table[0] = id; }
  virtual int slot(int value) const { return value & 3; }
  virtual Root* self() { return this; }
};
struct Left : virtual Root {
  int left = 2;
  Left() { table[1] = slot(1); }
  ~Left() override { table[1] = slot(2); }
};
struct Right : virtual Root {
  int right = 3;
  int slot(int value) const override { return value % (right + 2); }
};
struct Named {
  virtual ~Named() = default;
  virtual int divide(int by) = 0;
};
struct Both : Left, Right, Named {
  int divide(int by) override { return left / (by - right); } // BUG: division-by-zero
  Both* self() override { return this; }
};

struct Counter {
  int low = 0, high = 4;
  int twice(int value) { return 2 * (value & 1); }
  virtual int more(int value) { return high * (value & 1); }
};

int main() {
  unsigned char in[2];
  if (read(0, in, 2) != 2) return 0;
  Root* root = in[0] & 1 ? static_cast<Root*>(new Both) : new Left;
  int result = 0;
  switch (in[0] >> 1) {
  case 0: table[root->self()->slot(in[1])] = 1; break; // BUG: out-of-bounds-write
  case 1:
    if (auto* named = dynamic_cast<Named*>(root)) result = named->divide(in[1]);
    break;
  case 2: result = dynamic_cast<Right*>(root)->right; break; // BUG: null-dereference
  case 3:
    if (typeid(*root) == typeid(Both)) result = table[in[1] & 4]; // BUG: out-of-bounds-read
    break;
  case 4: {
    Counter counter;
    int (Counter::*method)(int) = in[1] & 2 ? &Counter::more : &Counter::twice;
    int Counter::*field = &Counter::low;
    result = table[(counter.*method)(in[1]) + counter.*field]; // BUG: out-of-bounds-read
  }
  }
  delete root;
  return result;
}
