// Bad input gets exit status 2, the cause and a remedy, and leaves no suite behind.
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

namespace breakpath::testing {
namespace {

constexpr const char* source = "#include <stdio.h>\nint main(void) {\n  char text[8];\n"
                               "  return fgets(text, sizeof text, stdin) != 0;\n}\n";

void checkRefusal(const Workspace& here, const CommandResult& result, std::string_view cause,
                  std::string_view remedy) {
  INFO(result.output);
  CHECK(result.status == 2);
  const size_t remedyStart = result.output.find("breakpath: remedy: ");
  REQUIRE(remedyStart != std::string::npos);
  CHECK(contains(result.output.substr(0, remedyStart), cause));
  CHECK(contains(result.output.substr(remedyStart), remedy));
  CHECK_FALSE(std::filesystem::exists(here / "breakpath-out"));
}

void checkRunIsRefused(const Workspace& here, const Words& arguments, std::string_view cause,
                       std::string_view remedy) {
  checkRefusal(here, here.breakpath(Words{"run"} + arguments), cause, remedy);
}

TEST_CASE("what is not an executable is refused") {
  const Workspace here;
  here.build("gcc", source);
  here.write("notes", "plain text");
  here.write("script", "#!/bin/sh\n");
  here.write("half", readFile(here / "program").substr(0, 100));
  here.must({"gcc", "-g", "-c", "program.c"});
  here.must({"install", "-m", "644", "program", "forbidden"});
  checkRunIsRefused(here, {"missing"}, "does not exist", "check the path");
  checkRunIsRefused(here, {"."}, "is a directory", "name the program");
  checkRunIsRefused(here, {"notes"}, "not an executable", "-g -O0");
  checkRunIsRefused(here, {"script"}, "is a script", "compiled program");
  checkRunIsRefused(here, {"half"}, "half", "");
  checkRunIsRefused(here, {"program.o"}, "object file", "link");
  checkRunIsRefused(here, {"forbidden"}, "may not be executed", "chmod +x");
  checkRunIsRefused(here, {"program", "extra"}, "not a source file", "after --");
}

TEST_CASE("a build that cannot be analyzed is refused") {
  const Workspace here;
  for (const std::string& compiler : compilers) {
    here.build(compiler, source, {"-g0"});
    checkRunIsRefused(here, {"program"}, "no debug info", "-g -O0");
    here.build(compiler, source, {"-O2"});
    std::filesystem::remove(here / "program.c");
    checkRunIsRefused(here, {"program"}, "cannot find the source", "--source-map");
  }
  here.build("gcc", source, {"-static"});
  checkRunIsRefused(here, {"program"}, "statically linked", "without -static");
  here.build("gcc", source, {"-fsanitize=address"});
  checkRunIsRefused(here, {"program"}, "sanitizer", "without -fsanitize");
}

TEST_CASE("code is analyzed up to the limit of nesting, and runs natively past it") {
  const Workspace here;
  const auto program = [](size_t brackets, size_t terms) {
    std::string text = "int main(int n, char** v) { return " + std::string(brackets, '(') + "n";
    for (size_t i = 1; i < terms; ++i) text += "^n";
    return text.append(brackets, ')').append("; }\n");
  };
  here.build("gcc", program(2000, 2000));
  CHECK(here.analyze().complete);
  here.build("gcc", program(0, 5000));
  const Report tooDeep = here.analyze();
  CHECK(tooDeep.status == 3);
  CHECK(contains(tooDeep.output, "nested more than 4096 levels"));
  here.write("compile_commands.json", std::string(100'000, '['));
  checkRunIsRefused(here, {"program", "-p", "."}, "nests too deep", "");
}

TEST_CASE("sources that are missing or changed are refused") {
  for (const std::string& compiler : compilers) {
    const Workspace here;
    here.build(compiler, source);
    std::string changed = source;
    here.write("program.c", changed.replace(changed.find('8'), 1, "9"));
    checkRunIsRefused(here, {"program"}, "program.c", "build");
    std::filesystem::remove(here / "program.c");
    checkRunIsRefused(here, {"program"}, "program.c", "--source-map");
  }
}

TEST_CASE("sources that do not parse are refused until they get their flags") {
  const Workspace here;
  here.build("clang-19", "int main(void) { TYPE status = 0; return status; }", {"-DTYPE=int"});
  checkRunIsRefused(here, {"program"}, "TYPE", "--cflags");
  checkRunIsRefused(here, {"program.c"}, "do not compile", "--cflags");
  CHECK(here.analyze({"--cflags=-DTYPE=int"}).status == 0);
}

TEST_CASE("a machine that forbids ptrace is named as the cause") {
  const Workspace here;
  here.write("forbid.c", R"(
    #include <errno.h>
    #include <linux/filter.h>
    #include <linux/seccomp.h>
    #include <sys/prctl.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    int main(int count, char** words) {
      struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 0, 1),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});
      return execv(words[1], words + 1);
    })");
  here.must({"gcc", "forbid.c", "-o", "forbid"});
  here.build("gcc", source);
  checkRefusal(here, here.run({"./forbid", Workspace::product(), "run", "program"}), "cannot trace",
               "ptrace");
}

TEST_CASE("malformed flags are refused") {
  const Workspace here;
  here.build("gcc", source);
  checkRunIsRefused(here, {"program", "--stdin", "9..3"}, "--stdin", "0..64");
  checkRunIsRefused(here, {"program", "--stdin", "1G"}, "--stdin", "at most");
  checkRunIsRefused(here, {"program", "--max-time", "nan"}, "--max-time", "positive");
  checkRunIsRefused(here, {"program", "--max-paths", "0"}, "--max-paths", "positive");
  checkRunIsRefused(here, {"program", "--stops", "some"}, "--stops", "region, every");
  checkRunIsRefused(here, {"program", "--source-map", "x"}, "--source-map", "OLD=NEW");
  checkRunIsRefused(here, {"program", "--no-such-flag"}, "--no-such-flag", "run --help");
  checkRunIsRefused(here, {"program", "--input-function", "sensor"}, "`sensor`", "check the name");
  checkRunIsRefused(here, {"program", "--input-function", "fgets"}, "a number", "name a function");
  checkRunIsRefused(here, {}, "TARGET", "run --help");
  checkRefusal(here, here.breakpath({"walk"}), "unknown command walk", "--help");
}

TEST_CASE("a folder that holds other files is not taken for the suite") {
  const Workspace here;
  here.build("gcc", source);
  here.write("mine/thesis.txt", "years of work");
  checkRunIsRefused(here, {"program", "--out", "mine"}, "is not a suite", "--out");
  checkRunIsRefused(here, {"program", "--out", "program.c/out"}, "cannot write", "--out");
  CHECK(readFile(here / "mine/thesis.txt") == "years of work");
}

TEST_CASE("replay refuses what is no test") {
  const Workspace here;
  here.build("gcc", source);
  here.write("broken.json", "{\"format\": 1, \"stdin\": ");
  here.write("future.json", "{\"format\": 99, \"stdin\": \"\"}");
  here.write("empty.json", "{\"format\": 1}");
  checkRefusal(here, here.breakpath({"replay", "broken.json", "program"}), "broken.json", "");
  checkRefusal(here, here.breakpath({"replay", "future.json", "program"}), "99", "");
  checkRefusal(here, here.breakpath({"replay", "empty.json", "program"}), "`stdin`", "");
  checkRefusal(here, here.breakpath({"replay", ".", "program"}), "not a suite", "one test");
}

} // namespace
} // namespace breakpath::testing
