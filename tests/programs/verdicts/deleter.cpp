// A deleter is reached through a vtable whose functions have the number of a lambda in their names.
// only: clang-19
// run: --stdin 0
// expect: complete
#include <memory>

int last;

int main() {
  const std::shared_ptr<int> shared(new int(1), [](int* value) {
    delete value;
    last = *value; // BUG: use-after-free
  });
}
