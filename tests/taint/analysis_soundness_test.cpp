// Random pointer code is run on a model of memory while it is written. Each statement that touches
// input in that run must be an Input site, and must have a breakpoint for the memory of that
// moment.
#include "tests/taint/analysis_expectations.h"

#include <algorithm>
#include <random>

using namespace breakpath;
using namespace breakpath::test;

namespace {

constexpr const char* prelude = R"(struct Pair { long number; char *pointer; };
struct Block { struct Pair head; char text[16]; struct Pair pairs[2]; long last; };
void keep(char *); char *recall(void);
)";
/// Memory is modelled in words of eight bytes.
constexpr int blockWords = 9;
constexpr std::array<const char*, 3> blockNames = {"global", "local", "(*heap)"};

struct Pointer {
  int block = 0;
  int word = 0;
  /// The words that it may move among.
  int begin = 0;
  int end = blockWords;
};

struct Word {
  bool isInput = false;
  std::optional<Pointer> pointer;
};

struct Touch {
  uint32_t line;
  std::string function;
  int block;
};

class Writer {
public:
  std::string source = prelude;
  std::vector<Touch> touches;

  void addFunction(unsigned seed) {
    random_.seed(seed);
    name_ = "f" + std::to_string(seed);
    memory_ = {};
    pointers_ = {{{0}, {1}, {2}}};
    emit("struct Block " + name_ + "_global; char *" + name_ + "_same(char *p) { return p; }");
    emit("#undef global\n#define global " + name_ + "_global");
    emit("void " + name_ + "(void) { struct Block local, *heap = malloc(sizeof local); long n;");
    emit("char *p0 = (char *)&global, *p1 = (char *)&local, *p2 = (char *)heap;");
    for (int step = 0; step < 24; ++step) {
      const int to = below(3);
      const int from = below(3);
      if (below(2) == 0)
        derive(to, from);
      else
        access(to, from);
    }
    emit("}");
  }

private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  static std::string nameOf(int pointer) { return "p" + std::to_string(pointer); }
  Word& wordAt(Pointer pointer, int offset = 0) {
    return memory_[pointer.block][pointer.word + offset];
  }

  void emit(const std::string& text) {
    source += text + "\n";
    line_ += 1 + std::ranges::count(text, '\n');
  }

  void touch(Pointer pointer, int words = 1) {
    for (int offset = 0; offset < words; ++offset)
      if (wordAt(pointer, offset).isInput) touches.push_back({line_, name_, pointer.block});
  }

  void derive(int to, int from) {
    Pointer pointer = pointers_[from];
    const std::string old = nameOf(from);
    const int goal = pointer.begin + below(pointer.end - pointer.begin);
    const std::string words = std::to_string(goal - pointer.word);
    const int form = below(9);
    std::string value;
    if (form < 3) {
      emit("n = " + words + ";");
      value = std::array{old + " + 8 * " + words, "((long *)" + old + " + n)",
                         "((long)" + old + " + 8 * n)"}[form];
      pointer.word = goal;
    } else if (form < 6) {
      const bool reuses = pointer.word == 0 && below(2) == 0;
      if (!reuses) pointer.block = below(3);
      value =
          member(reuses ? "(*(struct Block *)" + old + ")" : blockNames[pointer.block], pointer);
    } else if (form == 6 && pointer.word + 1 < pointer.end) {
      value = "&((struct Pair *)" + old + ")->pointer";
      ++pointer.word;
    } else if (form == 7) {
      value = "(" + old + " - " + std::to_string(8 * pointer.word) + ")";
      pointer = {pointer.block};
    } else {
      value = below(8) == 0 ? "(keep(" + old + "), recall())" : name_ + "_same(" + old + ")";
    }
    emit(nameOf(to) + " = (char *)" + value + ";");
    pointers_[to] = pointer;
  }

  std::string member(const std::string& block, Pointer& pointer) {
    static const std::array<std::pair<const char*, Pointer>, 6> members = {{
        {".head", {0, 0}},
        {".head.pointer", {0, 1}},
        {".text[0]", {0, 2, 2, 4}},
        {".pairs[0].pointer", {0, 5, 4, 8}},
        {".pairs[1]", {0, 6, 4, 8}},
        {".last", {0, 8}},
    }};
    const auto& [path, at] = members[below(members.size())];
    pointer = {pointer.block, at.word, at.begin, at.end};
    return "&" + block + path;
  }

  void access(int to, int from) {
    const Pointer target = pointers_[to];
    const Pointer origin = pointers_[from];
    const int form = below(8);
    if (form >= 5) return copy(to, from);
    if (form == 0 && wordAt(origin).pointer) {
      emit(nameOf(to) + " = *(char **)" + nameOf(from) + ";");
      pointers_[to] = *wordAt(origin).pointer;
      return;
    }
    if (form <= 1) {
      emit("use(*(long *)" + nameOf(to) + ");");
      return touch(target);
    }
    const bool isInput = form == 2;
    emit("*(long *)" + nameOf(to) + " = " + (isInput ? "getchar()" : "(long)" + nameOf(from)) +
         ";");
    touch(target);
    wordAt(target) = {isInput, isInput ? std::nullopt : std::optional(origin)};
  }

  void copy(int to, int from) {
    const Pointer target = pointers_[to];
    const Pointer origin = pointers_[from];
    const int words = 1 + below(std::min(target.end - target.word, origin.end - origin.word));
    const std::string bytes = std::to_string(8 * words);
    emit("n = " + bytes + ";");
    if (words == 2)
      emit("*(struct Pair *)" + nameOf(to) + " = *(struct Pair *)" + nameOf(from) + ";");
    else
      emit("memcpy(" + nameOf(to) + ", " + nameOf(from) + ", " + (below(2) ? bytes : "n") + ");");
    touch(target, words);
    touch(origin, words);
    const auto before = memory_[origin.block];
    std::copy_n(before.begin() + origin.word, words, &wordAt(target));
  }

  std::mt19937 random_;
  std::string name_;
  uint32_t line_ = std::ranges::count(source, '\n');
  std::array<std::array<Word, blockWords>, 3> memory_;
  std::array<Pointer, 3> pointers_;
};

} // namespace

TEST_CASE("no statement touches input unwatched") {
  Writer writer;
  for (unsigned seed = 0; seed < 200; ++seed) writer.addFunction(seed);
  REQUIRE(writer.touches.size() > 200);
  for (const std::optional<uint64_t> budget : {std::optional<uint64_t>(), {2}}) {
    taint::AnalysisOptions options = libraryOptions();
    options.pointerBudget = budget;
    const Analyzed analyzed(writer.source, options);
    for (const Touch& touch : writer.touches) {
      CAPTURE(touch.function);
      CAPTURE(touch.line);
      taint::SymbolicMemory memory{.blocks = touch.block == 2};
      if (touch.block == 0)
        memory.globals = {globalId(analyzed.program, touch.function + "_global")};
      if (touch.block == 1) memory.locals = {analyzed.local(touch.function.c_str(), "local")};
      const ir::StatementId statement = analyzed.statementsOn(touch.line).at(0);
      CHECK(analyzed.analysis.reasonOf(statement) == taint::Site::Input);
      CHECK(analyzed.analysis.breakpointsFor(memory)[statement]);
    }
  }
}
