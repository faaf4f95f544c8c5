// Random C expressions over every integer type and operator mean to the interpreter what they mean
// to the compiled program.
//
// The operands are input and the results go to globals, which so hold formulas. Only then does the
// program compare the input with some chosen values, so each of those is a path. At its end
// --verify evaluates every formula for that input and compares it with what the process computed.
#include "tests/engine/harness/seeds.h"
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <random>

namespace breakpath::testing {
namespace {

struct Type {
  const char* name;
  unsigned bits;
};

constexpr Type types[] = {{"_Bool", 8},
                          {"char", 8},
                          {"signed char", 8},
                          {"unsigned char", 8},
                          {"short", 16},
                          {"unsigned short", 16},
                          {"int", 32},
                          {"unsigned", 32},
                          {"enum colour", 32},
                          {"long", 64},
                          {"unsigned long", 64},
                          {"long long", 64},
                          {"unsigned long long", 64},
                          {"__int128", 128},
                          {"unsigned __int128", 128}};
constexpr const char* fields[] = {"bits.a", "bits.b", "bits.c", "bits.d"};
constexpr const char* plainOperators[] = {"+", "-", "*", "&", "|", "^"};
constexpr const char* comparisons[] = {"==", "!=", "<", "<=", ">", ">="};
constexpr unsigned wordCount = 4;
constexpr unsigned inputCount = 8;

/// Signed arithmetic wraps, by a flag of the compiler, and nothing else here is undefined.
class Generator {
public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string program() {
    std::string setUp;
    for (size_t i = 0; i < std::size(types); ++i) {
      globals_ += fmt::format("{} v{};\n", types[i].name, i);
      setUp += fmt::format("  v{} = (unsigned __int128)in[{}] << 64 | in[{}];\n", i,
                           (i + 1) % wordCount, i % wordCount);
    }
    for (const char* field : fields) setUp += fmt::format("  {} = in[{}];\n", field, below(4));
    const std::string straight = statements(120, false);
    // Operators that decide come after the input is known, or paths would multiply.
    const std::string deciding = statements(20, true);
    std::string choices;
    for (unsigned input = 0; input < inputCount; ++input) {
      choices += "  if (1";
      for (unsigned word = 0; word < wordCount; ++word)
        choices += fmt::format(" && in[{}] == {:#x}UL", word, edgyWord());
      choices += ") decide();\n";
    }
    return "#include <unistd.h>\nenum colour { red, green };\n"
           "struct { int a : 5; unsigned b : 11; unsigned c : 32; signed d : 1; } bits;\n" +
           globals_ + "void decide(void) {\n" + deciding +
           "}\nint main(void) {\n  unsigned long in[4];\n  read(0, in, sizeof in);\n" + setUp +
           straight + choices + "}\n";
  }

private:
  size_t below(size_t count) { return random_() % count; }
  template <typename Item, size_t count>
  const Item& pick(const Item (&items)[count]) {
    return items[below(count)];
  }

  uint64_t edgyWord() {
    const uint64_t edge = uint64_t{1} << ((8 << below(4)) - below(2)) % 64;
    const uint64_t choices[] = {random_(), random_(), edge, edge - 1, -edge, below(70), -below(70)};
    return pick(choices);
  }

  std::string leaf() {
    if (below(8) == 0) return pick(fields);
    if (below(5) > 0) return fmt::format("v{}", below(std::size(types)));
    const char* type = pick(types).name;
    return fmt::format("({}){:#x}UL", type, edgyWord());
  }

  /// Neither 0 nor -1.
  static std::string divisor(const std::string& value) { return "(" + value + " & ~2 | 1)"; }
  static std::string count(const std::string& value, const Type& shifted) {
    return fmt::format("({} & {})", value, std::max(shifted.bits, 32U) - 1);
  }

  std::string expression(unsigned depth, bool decides) {
    if (depth == 0) return leaf();
    const std::string left = expression(depth - 1, decides);
    const std::string right = expression(below(depth), decides);
    const Type& type = pick(types);
    switch (below(decides ? 12 : 9)) {
    case 0: return fmt::format("({}({}))", "-~!+"[below(4)], left);
    case 1: return fmt::format("(({}){})", type.name, left);
    case 2: return fmt::format("({} {} {})", left, pick(comparisons), right);
    case 3: return fmt::format("({} {} {})", left, "/%"[below(2)], divisor(right));
    case 4:
      return fmt::format("(({}){} {} {})", type.name, left, below(2) ? "<<" : ">>",
                         count(right, type));
    case 5: return fmt::format("({}, {})", right, left);
    case 6:
      // Wide operands are seldom equal.
      return fmt::format("(({} & 1) {} ({} & 1))", left, pick(comparisons), right);
    case 9: return fmt::format("({} && {})", left, right);
    case 10: return fmt::format("({} || {})", left, right);
    case 11: return fmt::format("({} ? {} : {})", right, left, leaf());
    default: return fmt::format("({} {} {})", left, pick(plainOperators), right);
    }
  }

  std::string update(const std::string& target, const Type& type, bool decides) {
    const std::string value = expression(below(2), decides);
    switch (below(6)) {
    case 0: return fmt::format("{} {}= {}", target, "/%"[below(2)], divisor(value));
    case 1: return fmt::format("{} {}= {}", target, below(2) ? "<<" : ">>", count(value, type));
    case 2: return target + (below(2) ? "++" : "--");
    case 3: return (below(2) ? "++" : "--") + target;
    default: return fmt::format("{} {}= {}", target, pick(plainOperators), value);
    }
  }

  std::string statements(unsigned total, bool decides) {
    std::string text;
    for (unsigned i = 0; i < total; ++i) {
      const Type& type = pick(types);
      const std::string name = fmt::format("r{}", results_++);
      globals_ += fmt::format("{0} {1};\n__int128 {1}_wide, {1}_updated;\n", type.name, name);
      text += fmt::format("  {0} = {0}_wide = {1};\n", name, expression(1 + below(3), decides));
      text += fmt::format("  {}_updated = {};\n", name, update(name, type, decides));
    }
    return text;
  }

  std::mt19937_64 random_;
  std::string globals_;
  unsigned results_ = 0;
};

const Words flags{"--stdin", "32", "--coverage", "path", "--verify"};

TEST_CASE("formulas of random expressions equal what the compiled program computes") {
  for (const unsigned seed : seeds(1, 2)) {
    for (const std::string& compiler : compilers) {
      const Workspace here;
      here.build(compiler, Generator(seed).program(), {"-fwrapv"});
      const Report report = here.analyze(flags);
      INFO("seed ", seed, " with ", compiler, "\n", report.output);
      // Complete also means that no operand was fixed: the results were formulas.
      CHECK(report.status == 0);
      CHECK(report.stats.at("divergences") == 0);
      CHECK(report.stats.at("paths") > inputCount);
    }
  }
}

TEST_CASE("the comparison notices when the interpreter takes one operator for another") {
  const std::string source = Generator(1).program();
  for (const auto& [right, wrong] : {std::pair{" >> ", " << "}, {" <= ", " <  "}, {" % ", " / "}}) {
    // GCC records no checksum, so the source can differ from the binary.
    const Workspace here;
    here.build("gcc", source, {"-fwrapv"});
    std::string misread = source;
    for (size_t at = 0; (at = misread.find(right, at)) != std::string::npos;)
      misread.replace(at, std::string_view(wrong).size(), wrong);
    here.write("program.c", misread);
    CHECK_MESSAGE(here.analyze(flags).stats.at("divergences") > 0, std::string(right));
  }
}

} // namespace
} // namespace breakpath::testing
