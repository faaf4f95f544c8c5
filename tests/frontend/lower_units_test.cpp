#include "support/error.h"
#include "tests/frontend/lowered.h"

namespace breakpath::test {
namespace {

using namespace std::string_literals;
using doctest::Contains;
using ir::Op;

const ir::Function& named(const ir::Program& program, std::string_view name) {
  return program.functions[functionId(program, name)];
}

const ir::Function& firstCallee(const ir::Program& program, std::string_view caller) {
  return program.functions[named(program, caller).calls.at(0).callee];
}

int64_t constantWith(const std::string& expression, const std::vector<std::string>& flags) {
  return Lowered("enum E { A }; long f(void) { return " + expression + "; }", gcc, flags)
      .all(Op::Constant)
      .at(0)
      .constant;
}

TEST_SUITE_BEGIN("lowering units");

TEST_CASE("external names are joined and static ones are not") {
  const ir::Program program = parsedUnits({
      "extern int table[]; int b(void); static int own(void) { return *\"x\"; }"
      "void* a(void) { own(); table[0] = b(); return b; }",
      "int table[3]; static int own(void) { return *\"x\"; } int b(void) { return own(); }"
      "char* c(void) { return \"y\"; }",
      "char* d(void) { return \"y\"; }",
  });
  CHECK(violations(program).empty());
  CHECK(firstCallee(program, "a").unit == 0);
  CHECK(firstCallee(program, "b").unit == 1);
  CHECK(named(program, "b").hasSource());
  CHECK(named(program, "b").addressTaken);
  REQUIRE(program.globals.size() == 1);
  CHECK(program.globals[0].size == 12);
  CHECK(program.globals[0].unit == 1);
  CHECK(std::count(program.literals.begin(), program.literals.end(), "y\0"s) == 1);
}

TEST_CASE("only what is referenced enters the program") {
  const ir::Program program = parsed(R"(
    #include <stdio.h>
    static int unused(void) { return puts(""); }
    static int spare;
    inline int elsewhere(void) { return 1; }
    __attribute__((constructor)) static void early(void) {}
    int f(int* p) { return sscanf("", "%d", p) + elsewhere(); }
  )");
  CHECK(program.functions.size() == 4);
  CHECK(program.globals.empty());
  CHECK(named(program, "sscanf").linkName == "__isoc99_sscanf");
  CHECK_FALSE(named(program, "elsewhere").hasSource());
  CHECK(named(program, "early").runsAtStart);
}

TEST_CASE("weak definitions give way, and aliases name their targets") {
  const ir::Program program = parsedUnits({
      "__attribute__((weak)) void hook(void) {} void a(void) { hook(); }"
      "void other(void); void b(void) { other(); }",
      "void hook(void) {} static void real(void) {}"
      "void other(void) __attribute__((alias(\"real\")));",
  });
  CHECK(firstCallee(program, "a").unit == 1);
  CHECK(firstCallee(program, "b").name == "real");
}

TEST_CASE("a global knows what its initializer points to") {
  const ir::Program program = parsed(R"(
    static int cell, measured;
    static void handler(void) {}
    struct { int* p; void (*call)(void); long size; } entry = {&cell, handler, sizeof measured};
    int** list = (int*[]){&cell};
    int f(void) { static _Thread_local int count; return count++; }
  )");
  const std::vector cell{globalId(program, "cell")};
  const ir::Global& entry = program.globals[globalId(program, "entry")];
  CHECK(entry.pointsToGlobals == cell);
  CHECK(entry.pointsToFunctions == std::vector{functionId(program, "handler")});
  CHECK(named(program, "handler").addressTaken);
  const ir::GlobalId literal = program.globals[globalId(program, "list")].pointsToGlobals.at(0);
  CHECK(program.globals[literal].pointsToGlobals == cell);
  const ir::Global& count = program.globals[globalId(program, "count")];
  CHECK(count.function == functionId(program, "f"));
  CHECK(count.isThreadLocal);
}

TEST_CASE("a file has the checksum of its text") {
  const ir::Program program = parsed("");
  CHECK(program.files.at(program.units.at(0).file).md5 == "d41d8cd98f00b204e9800998ecf8427e");
}

TEST_CASE("flags that bear on parsing are honoured, and others dropped") {
  CHECK(constantWith("(char)255", {"-funsigned-char"}) == 255);
  CHECK(constantWith("sizeof(enum E)", {"-fshort-enums"}) == 1);
  CHECK(constantWith("__STDC_VERSION__", {"-std=gnu99", "-std=c++17"}) == 199901);
  CHECK(constantWith("X + Y + Z", {"-D", "X=1", "-DY=9", "-UY", "-DY=2", "-Wp,-DZ=4"}) == 7);
  CHECK(constantWith("1", {"-fno-tree-vrp", "-Werror", "-mindirect-branch=thunk", "-MF", "-DA=;",
                           "-c", "other.c", "-o", "a.o"}) == 1);
}

TEST_CASE("what GCC lets pass is no error") {
  CHECK(Lowered("f(x) { int* p = x; char** q = p; g(q); return; }", gcc).mentions() == "g");
}

TEST_CASE("a compilation database gives the unit, with paths relative to its folder") {
  const TemporaryFolder folder;
  std::filesystem::create_directory(folder / "include");
  writeFile(folder / "include/forced.h", "#define FORCED 40\n");
  writeFile(folder / "flags.rsp", "-Iinclude -include forced.h '-DSUM=FORCED + 2'");
  writeFile(folder / "a.c", "int f(void) { return SUM; } char* name(void) { return __FILE__; }");
  const std::string start = R"({"directory": ")" + folder.path().string() + "\", ";
  writeFile(folder / "compile_commands.json",
            '[' + start + R"("file": "a.c", "command": "ccache gcc-12 @flags.rsp -c a.c"},)" +
                start + R"("file": "b.c", "arguments": ["/opt/bin/clang", "b.c"]}])");

  const frontend::CompilationDatabase database(folder.path());
  const std::vector<frontend::SourceUnit> units = database.commandsFor(folder / "a.c");
  REQUIRE(units.size() == 1);
  CHECK(units[0].compiler == gcc);
  const ir::Program program = frontend::parseProgram(units);
  CHECK(named(program, "f").nodes.at(2).constant == 42);
  CHECK(program.literals.at(0) == "a.c\0"s);
  CHECK(program.files.at(program.units.at(0).file).path == (folder / "a.c").string());
  CHECK(database.commandsFor(folder / "b.c").at(0).compiler == clang);
  CHECK(database.commandsFor(folder / "c.c").empty());

  writeFile(folder / "compile_commands.json", R"([{"directory": 1, )");
  CHECK_THROWS_WITH_AS(frontend::CompilationDatabase{folder.path()}, Contains("is damaged"),
                       UserError);
}

TEST_CASE("what cannot be parsed is a clear error") {
  CHECK_THROWS_WITH_AS(parsedUnits({"", "\nint x = y;", "int z = w;"}),
                       Contains("unit1.c:2:9: use of undeclared identifier 'y'"), UserError);
  CHECK_THROWS_WITH_AS(parsed("int new;", gcc, {"-x", "c++"}), Contains("unit0.c:1:5"), UserError);
  CHECK_THROWS_WITH_AS(parsed("", gcc, {"-m32"}), Contains("32-bit"), UserError);
  CHECK_THROWS_WITH_AS(parsed("", gcc, {"@missing.rsp"}), Contains("missing.rsp"), UserError);
  const TemporaryFolder folder;
  CHECK_THROWS_WITH_AS(frontend::parseProgram({{"gone.c", folder.path()}}), Contains("gone.c"),
                       UserError);
  CHECK_THROWS_WITH_AS(frontend::parseProgram({{"a.c", folder / "gone"}}),
                       Contains("does not exist"), UserError);
}

TEST_SUITE_END();

} // namespace
} // namespace breakpath::test
