// Lambdas, std::function, smart pointers, and objects with static storage.
// run: --stdin 2
// expect: complete
#include <functional>
#include <memory>
#include <unistd.h>

static int table[4];
static int last;

struct Registry {
  int* slots;
  explicit Registry(int count) : slots(new int[count]()) {}
  ~Registry() {
    slots[last] = 0; // BUG: out-of-bounds-write
    delete[] slots;
  }
};
static Registry registry(3);

static int nextNumber() {
  static Registry numbers(4);
  return ++numbers.slots[1];
}

struct Node {
  int value;
  explicit Node(int value) : value(value) {}
};

int main() {
  unsigned char in[2];
  if (read(0, in, 2) != 2) return 0;
  const int value = in[1];
  switch (in[0]) {
  case 0: {
    int calls = 0;
    const std::function<int(int)> look = [&calls, value](int step) {
      return table[value % 4 + step * calls++]; // BUG: out-of-bounds-read
    };
    return look(1) + look(1);
  }
  case 1: {
    int (*divide)(int) = [](int by) { return 10 / by; }; // BUG: division-by-zero
    return divide(value - nextNumber() - nextNumber());
  }
  case 2: {
    auto node = std::make_unique<Node>(value);
    std::unique_ptr<Node> other;
    if (value == 'x') other = std::move(node);
    return node->value; // BUG: null-dereference
  }
  case 3: {
    auto node = std::make_shared<Node>(value);
    const Node* plain = node.get();
    auto other = value == 'x' ? nullptr : node;
    node.reset();
    return plain->value; // BUG: use-after-free
  }
  case 4: last = value & 3; break;
  case 5: return std::function<int()>()(); // BUG: abort
  }
  return 0;
}
