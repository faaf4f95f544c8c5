// Each way to misuse `new` and `delete`.
// run: --stdin 2
// expect: complete
#include <new>
#include <stdlib.h>
#include <unistd.h>

struct Pair {
  int first, second;
};
struct Owner {
  int* owned = new int(7);
  ~Owner() { delete owned; } // BUG: double-free
};

int main() {
  unsigned char in[2];
  if (read(0, in, 2) != 2) return 0;
  switch (in[0]) {
  case 0: {
    int* numbers = new int[in[1] % 4 + 1]();
    numbers[2] = 1; // BUG: out-of-bounds-write
    delete[] numbers;
    break;
  }
  case 1: {
    Pair* pair = new Pair{1, 2};
    if (in[1] == 'x') delete pair;
    return pair->second; // BUG: use-after-free
  }
  case 2: {
    Owner owner;
    if (in[1] == 'x') Owner copy = owner;
    break;
  }
  case 3: delete new char[4]; break;                    // BUG: invalid-free
  case 4: free(new Pair); break;                        // BUG: invalid-free
  case 5: delete static_cast<Pair*>(malloc(8)); break;  // BUG: invalid-free
  case 6: {
    alignas(Pair) char room[sizeof(int)];
    Pair* pair = new (room) Pair;
    pair->first = 1;
    pair->second = 2; // BUG: out-of-bounds-write
    break;
  }
  case 7: delete[] new Owner[in[1] % 3]; break;
  case 8: delete new (std::nothrow) Owner; break;
  }
  return 0;
}
