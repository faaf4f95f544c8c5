#include "debugger/sources/code_map.h"
#include "tests/debugger/sources_project.h"

using namespace breakpath;
using namespace breakpath::debugger;
using namespace breakpath::debugger::testing;

namespace {

/// Needs `-I headers -DSIZE=6`.
void writeProject(const ScratchProject& project, const std::filesystem::path& root) {
  project.write(root / "headers/lib/item.h", "struct Item { char bytes[SIZE]; };\n");
  project.write(root / "src/main.c", "#include <lib/item.h>\n"
                                     "struct Item item;\n"
                                     "int main(void) {\n"
                                     "\treturn item.bytes[0]; /* caf\xe9 */\n"
                                     "}\n");
}

uint64_t itemSize(const Sources& sources) {
  return sources.program.globals[idOf(sources.program.globals, "item")].size;
}

bool hasSource(const Sources& sources, std::string_view function) {
  return sources.program.functions[idOf(sources.program.functions, function)].hasSource();
}

/// Whether main's first statement has an anchor, which takes the right file, line and column.
bool isMapped(const Sources& sources) {
  CodeMap map(sources, {Module{}}, nullptr);
  return map.codeOf(idOf(sources.program.functions, "main"))->statements[1].anchor.has_value();
}

void checkNumbering(const ir::Program& program) {
  for (ir::StatementId id{}; id < program.statements.size(); ++id) {
    const ir::Statement& statement = program.statements[id];
    const ir::Function& function = program.functions[statement.function];
    REQUIRE(function.hasSource());
    CHECK((function.firstStatement <= id && id < function.endStatement));
    CHECK(function.nodes[statement.begin].statement == id);
    for (const ir::StatementId next : statement.successors)
      CHECK(program.statements[next].function == statement.function);
  }
}

} // namespace

TEST_CASE("flags come from the user, the debug info or a compilation database") {
  const ScratchProject project;
  writeProject(project, ".");
  const auto build = [&](const std::string& command) {
    project.shell(command + " -I headers -DSIZE=6 src/main.c -o program");
  };
  for (const char* command : {"gcc -g3", "gcc -g3 -gdwarf-4", "clang-19 -g -fdebug-macro",
                              "clang-19 -g -grecord-command-line"}) {
    CAPTURE(command);
    build(command);
    CHECK(itemSize(project.load()) == 6);
  }
  for (const std::string& compiler : bothCompilers) {
    build(compiler + " -g");
    CHECK(itemSize(project.load({.flags = {"-DSIZE=6"}})) == 6);
    CHECK_THROWS_AS(project.load(), UserError);
  }
  const std::string database = R"([{"directory": ")" + project.folder.path().string() +
                               R"(", "file": "src/main.c",
                                  "command": "cc -I headers -DSIZE=6 -c src/main.c"}])";
  project.write("elsewhere/compile_commands.json", database);
  CHECK(itemSize(project.load({.buildDirectory = project.folder / "elsewhere"})) == 6);
  CHECK(project.refusal({.buildDirectory = project.folder / "src"})
            .starts_with("there is no compile_commands.json"));
  project.write("compile_commands.json",
                R"([{"directory": ")" + project.folder.path().string() +
                    R"(", "file": "src/main.c", "command": "cc -O2 -DSIZE=1 -c src/main.c"}])");
  project.write("build/compile_commands.json", database);
  CHECK(itemSize(project.load()) == 6);
}

TEST_CASE("sources are found after a move") {
  for (const std::string& compiler : bothCompilers) {
    CAPTURE(compiler);
    const ScratchProject project;
    writeProject(project, "old");
    project.shell("mkdir old/out && cd old/out && " + compiler +
                  " -g -I ../headers -DSIZE=6 ../src/main.c -o program");
    project.shell("mv old 'd\xc3\xa9j\xc3\xa0 vu' && cp d*vu/out/program . && ln -s d*vu link");
    SourceOptions options{.flags = {"-DSIZE=6"}};
    CHECK(isMapped(project.load(options, "link/out/program")));
    CHECK(project.refusal(options).find("--source-map") != std::string::npos);
    options.sourceMap = {{project.folder / "old/", project.folder / "link"}};
    CHECK(isMapped(project.load(options)));

    project.shell("cd link && " + compiler +
                  " -g -fdebug-prefix-map=$PWD=. -fdebug-prefix-map=\"$(pwd -P)\"=. -I headers"
                  " -DSIZE=6 src/main.c -o out/relative");
    CHECK(isMapped(project.load({.flags = {"-DSIZE=6"}}, "link/out/relative")));
  }
}

TEST_CASE("debug info may be compressed, split or in a separate file") {
  const char* source = "static int count;\nint main(void) {\n  return count++;\n}\n";
  for (const std::string& compiler : bothCompilers) {
    CAPTURE(compiler);
    const ScratchProject project;
    for (const std::string flags : {" -gz", " -gsplit-dwarf", " -Wl,--build-id"}) {
      CAPTURE(flags);
      project.build(compiler + flags, source);
      CHECK(isMapped(project.load()));
    }
    project.shell("objcopy --only-keep-debug program symbols && strip program &&"
                  "objcopy --add-gnu-debuglink=symbols program");
    CHECK(isMapped(project.load()));
    project.shell("id=$(readelf -n program | sed -n 's/.*Build ID: \\(..\\)/\\1\\//p') &&"
                  "install -D symbols .build-id/$id.debug && echo >> symbols");
    CHECK(isMapped(project.load()));
    project.shell("rm -r .build-id");
    CHECK(project.refusal().find("belongs to another build") != std::string::npos);
  }
}

TEST_CASE("a byte-order mark, a symbolic link and #line change nothing") {
  for (const std::string& compiler : bothCompilers) {
    CAPTURE(compiler);
    const ScratchProject project;
    project.write("real.c", "\xef\xbb\xbfint main(void){int n=1;n++;\r\n"
                            "#line 70 \"grammar.y\"\r\n  n = 2;\r\n  return n;\r\n}\r\n");
    project.shell("ln -s real.c main.c && " + compiler + " -g main.c -o program");
    const Sources sources = project.load();
    CodeMap map(sources, {Module{}}, nullptr);
    const FunctionCode* code = map.codeOf(idOf(sources.program.functions, "main"));
    for (const size_t statement : {1, 2, 3, 4}) CHECK(code->statements[statement].anchor);
  }
}

TEST_CASE("optimised units, assembly and overridden definitions have no source") {
  for (const std::string& compiler : bothCompilers) {
    CAPTURE(compiler);
    const ScratchProject project;
    project.write("fast.c", "int fast(int n) { return n * 3; }\nint hook(void) { return 2; }\n");
    project.write("raw.s", ".globl raw\nraw: ret\n.section .note.GNU-stack,\"\",@progbits\n");
    project.shell(compiler + " -g -O2 -c fast.c raw.s && rm fast.c");
    project.build(compiler + " fast.o raw.o", R"(int fast(int), raw(void);
__attribute__((weak)) int hook(void) { int n = 1; return n; }
__attribute__((optimize("O2"))) int tuned(int n) { return n + 1; }
int plain(int n) { while (n > 9) n--; return n; }
int main(void) { return fast(1) + raw() + hook() + tuned(2) + plain(3); }
)");
    const Sources sources = project.load();
    CHECK(sources.hasCodeWithoutSource);
    for (const char* name : {"fast", "raw", "hook"}) CHECK_FALSE(hasSource(sources, name));
    CHECK(hasSource(sources, "tuned") == (compiler != "gcc"));
    CHECK(hasSource(sources, "plain"));
    CHECK(isMapped(sources));
    checkNumbering(sources.program);
  }
}

TEST_CASE("the user's libraries and objects count as code without source, and libc does not") {
  const ScratchProject project;
  project.write("part.c", "int part(void) { return 1; }\n");
  project.shell("gcc -shared -fPIC part.c -o libpart.so");
  project.write("main.c", "int part(void);\nint main(void) { return part(); }\n");
  project.shell("gcc -g main.c -L. -lpart -o program");
  CHECK(project.load().hasCodeWithoutSource);
  project.write("main.c", "#include <math.h>\n#include <stdlib.h>\nvoid end(void) {}\n"
                          "int main(int argc, char** argv) { atexit(end); return cos(argc); }\n");
  project.shell("gcc -g main.c -lm -o program");
  CHECK_FALSE(project.load().hasCodeWithoutSource);
  project.shell("gcc -c part.c && gcc -g main.c part.o -lm -o program");
  CHECK(project.load().hasCodeWithoutSource);
}
