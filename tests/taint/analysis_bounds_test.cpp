// Which accesses are provably in bounds, and which pointers lead to the others.
#include "tests/taint/analysis_expectations.h"

using namespace breakpath;
using namespace breakpath::test;

TEST_CASE("constant, masked and narrow indexes are proved") {
  Analyzed(R"(int table[256];
  extern int unsized[];
  struct { char name[4]; int after; } record;
  void f(int n, unsigned u, unsigned char byte, signed char small, int *p) {
    table[255] = 0;         // proved
    table[256] = 0;         // unproved
    table[-1] = 0;          // unproved
    table[n] = 0;           // unproved
    table[n & 255] = 0;     // proved
    table[n & 256] = 0;     // unproved
    table[n & -2] = 0;      // unproved
    table[u % 256] = 0;     // proved
    table[n % 256] = 0;     // unproved
    table[u >> 24] = 0;     // proved
    table[n >> 24] = 0;     // unproved
    table[byte] = 0;        // proved
    table[byte + 1] = 0;    // unproved
    table[small] = 0;       // unproved
    table[small + 128] = 0; // proved
    *(long *)&table[255] = 0; // unproved
    record.name[3] = 0;     // proved
    record.name[4] = 0;     // unproved
    unsized[0] = 0;         // unproved
    *p = 0;                 // unproved
    use("ab"[2]);           // proved
    use("ab"[3]);           // unproved
    printf("%d", n);        // proved
    atoi(record.name);      // unproved
  })")
      .check();
}

TEST_CASE("counted loops are proved only if they stay inside") {
  Analyzed(R"(int row[8], grid[4][8];
  void f(int n) {
    for (int i = 0; i < 8; i++) {
      if (n) use(i);
      row[i] = 0;      // proved
      row[i + 1] = 0;  // unproved
      row[i - 1] = 0;  // unproved
      for (size_t j = 0; j < sizeof grid / sizeof *grid; j++)
        grid[j][i] = 0; // proved
    }
    for (int i = 0; i <= 8; i++)
      row[i] = 0;      // unproved
    for (int i = n; i < 8; i++)
      row[i] = 0;      // unproved
    for (int i = 0; i < 8; i--)
      row[i] = 0;      // unproved
    for (int i = 0; i < n; i++)
      row[i] = 0;      // unproved
    for (int i = 0; i < 8; i += 0x7fffffff + 0 * i++)
      row[i] = 0;      // unproved
    for (int i = 1; i < 8; i += 0x7fffffff)
      row[i] = 0;      // unproved
    for (int i = 0; i < 8; i++) {
      if (n) i += 2;
      row[i] = 0;      // unproved
    }
    int k = 0;
    while (k++ < 8)
      row[k] = 0;      // unproved
    row[k] = 0;        // unproved
    k = 9;
    if (n) goto inside;
    for (k = 0; k < 8; k++)
    inside:
      row[k] = 0;      // unproved
    if (n < 8)
      row[n] = 0;      // unproved
  })")
      .check();
}

TEST_CASE("a pointer is followed back from an unproven access") {
  const Analyzed analyzed(R"(char *saved;
  void put(char *to, int at) { to[at] = 0; }
  int main(int argc) {
    char small[4], unused[4];
    char *data = small;   // pointer
    char *idle = unused;  // none
    int at = argc + 1;    // none
    saved = data + 1;     // pointer
    put(saved, at);       // pointer
    data = __builtin_alloca(4); // pointer
    *data = 0;            // access
    return idle != 0;     // none
  })");
  analyzed.check();
  std::string chain;
  for (const auto& step :
       analyzed.analysis.explain({analyzed.statementsOn(8)[0], taint::Site::Pointer}))
    chain += std::to_string(step.place.caret.line) + ": " + step.what + "\n";
  CHECK(chain == "2: this access is not provably in bounds\n"
                 "9: passed to `put` as `to`\n"
                 "8: stored in `saved`\n"
                 "8: the pointer comes from here\n");
}
