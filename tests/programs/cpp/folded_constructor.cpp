// GCC makes this temporary without its constructors, and emits no vtable for its base. The block
// keeps its bounds all the same, also past a statement that only the machine can run.
// expect: complete
#include <alloca.h>

struct Base {
  virtual void fill(int* numbers) const = 0;
};
struct Derived : Base {
  void fill(int* numbers) const override { numbers[1] = 1; } // BUG: out-of-bounds-write
};

int main() {
  int* numbers = static_cast<int*>(alloca(sizeof(int)));
  const Base& filler = Derived();
  __asm__ volatile("nop");
  filler.fill(numbers);
}
