// References and views that outlive a temporary or a block, and temporaries that live on.
// run: --stdin 2
// expect: complete
#include <algorithm>
#include <cstdio>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

struct Holder {
  const int& value;
};

static std::string name(int n) { return n == 'x' ? "short" : "other"; }
static std::pair<int, int> pairOf(int n) { return {n, 1}; }

int main() {
  const int choice = getchar(), n = getchar();
  switch (choice) {
  case 0: {
    const char* text = name(n).c_str();
    return text[0]; // BUG: use-after-return
  }
  case 1: {
    const std::string_view view = name(n);
    return view[1]; // BUG: use-after-return
  }
  case 2: {
    const int& larger = std::max(n + 1, 5);
    return larger; // BUG: use-after-return
  }
  case 3: {
    std::function<int()> later;
    {
      int inner = n;
      later = [&] { return inner; }; // BUG: use-after-return
    }
    return later();
  }
  case 4: {
    const std::string& whole = name(n);
    const int& part = pairOf(n).first;
    const auto& [left, right] = pairOf(n);
    const Holder holder{n + 1};
    const std::initializer_list<int> list = {n, 2};
    int sum = whole[0] + part + left + right + holder.value + *list.begin();
    for (const int& each : {n, 3}) sum += each;
    for (int i = 0; const int& step = 2 - i; i += step) continue;
    return sum;
  }
  case 5:
    try {
      const std::string inner = name(n);
      throw inner;
    } catch (const std::string& thrown) {
      return thrown[0];
    }
  }
}
