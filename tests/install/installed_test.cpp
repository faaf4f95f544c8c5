// The product outside its build folder: installed, packaged, and in the example of a CI job.
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

#include <unistd.h>

namespace breakpath::testing {
namespace {

Words asOrdinaryUser(const Workspace& here) {
  if (geteuid() != 0) return {};
  here.must({"chmod", "-R", "a+rwX", "."});
  return {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"};
}

TEST_CASE("an installed copy works from any prefix, for any user, with random addresses") {
  const Workspace here;
  here.must({CMAKE_PROGRAM, "--install", BUILD_FOLDER, "--prefix", here / "first"});
  const std::filesystem::path prefix = here / "d\xc3\xa9j\xc3\xa0 vu";
  rename(here / "first", prefix);
  create_symlink(prefix / "bin/breakpath", here / "link");
  here.must({"gcc", SOURCE_FOLDER "/tests/install/forbid.c", "-o", "forbid"});
  const Words installed = asOrdinaryUser(here) + Words{"./forbid", "personality", "./link"};

  CHECK(here.must(installed + Words{"--version"}) == "breakpath " VERSION "\n");
  const std::string checkup = here.must(installed + Words{"doctor"});
  INFO(checkup);
  CHECK(contains(checkup, "runtime: " + (prefix / "lib/breakpath").string()));
  CHECK(contains(checkup, "cannot be switched off"));
  CHECK(contains(checkup, "analysis: found the bug"));

  const CommandResult example =
      here.run(installed + Words{"run", prefix / "share/doc/breakpath/examples/seats.c"});
  CHECK(example.status == 1);
  CHECK_MESSAGE(contains(example.output, "seats.c:11:3: error"), example.output);

  here.write("harness.c", "#include <klee/klee.h>\n"
                          "int main(void) { return 1 / (klee_int(\"n\") - 7); }\n");
  const CommandResult harness = here.run(installed + Words{"run", "harness.c"});
  CHECK_MESSAGE(contains(harness.output, "[division-by-zero"), harness.output);
  const CommandResult replay = here.run(installed + Words{"replay", "breakpath-out", "harness.c"});
  CHECK_MESSAGE(contains(replay.output, "SIGFPE"), replay.output);
}

TEST_CASE("the Debian package has the files, and depends on the compiler and the debugger") {
  const Workspace here;
  const std::string config = BUILD_FOLDER "/CPackConfig.cmake";
  // Looking up the packages of the libraries would take most of this test's time.
  here.must({CPACK_PROGRAM, "--config", config, "-B", here / "", "-D",
             "CPACK_DEBIAN_PACKAGE_SHLIBDEPS=OFF"});
  const std::string package = "breakpath_" VERSION "_amd64.deb";
  const std::string depends = here.must({"dpkg-deb", "--field", package, "Depends"});
  for (const char* needed : {"clang-19", "lldb-19", "liblldb-19"})
    CHECK_MESSAGE(contains(" " + depends, std::string(" ") + needed), depends);
  here.must({"dpkg-deb", "--extract", package, "root"});
  const std::string program = "root/usr/bin/breakpath";
  CHECK(readFile(here / "root/usr/share/man/man1/breakpath.1") == here.must({program, "manual"}));
  CHECK(readFile(here / "root/usr/share/bash-completion/completions/breakpath") ==
        here.must({program, "completion", "bash"}));
  CHECK(contains(here.must({program, "doctor"}), "root/usr/lib/breakpath\n"));
}

TEST_CASE("doctor names what is broken, and its remedy") {
  const Workspace here;
  here.must({"gcc", SOURCE_FOLDER "/tests/install/forbid.c", "-o", "forbid"});
  const CommandResult result = here.run({"LLDB_DEBUGSERVER_PATH=/bin/false", "TMPDIR=nowhere",
                                         "./forbid", "ptrace", Workspace::product(), "doctor"});
  INFO(result.output);
  CHECK(result.status == 1);
  for (const char* part : {"FAILED  ptrace", "--cap-add=SYS_PTRACE", "FAILED  lldb-server",
                           "unset LLDB_DEBUGSERVER_PATH", "FAILED  temporary folder", "set TMPDIR",
                           "ok      runtime", "skipped analysis"})
    CHECK(contains(result.output, part));
}

TEST_CASE("doctor analyzes a program with each compiler that it finds") {
  const Workspace here;
  create_directory(here / "bin");
  const auto install = [&](const std::string& name, const std::string& command) {
    here.write("bin/" + name, "#!/bin/sh\nPATH=/usr/bin:/bin exec " + command + " \"$@\"\n");
    permissions(here / "bin" / name, std::filesystem::perms::owner_all);
  };
  const Words doctor{"PATH=" + (here / "bin").string(), Workspace::product(), "doctor"};
  const std::string bin = (here / "bin").string();
  install("gcc-90", "gcc");
  create_symlink(here / "bin/gcc-90", here / "bin/cc");
  for (const char* tool : {"as", "ld"}) install(tool, tool);
  install("g++", "g++");
  install("clang-91", "false");
  const std::string checkup = here.must(doctor);
  INFO(checkup);
  CHECK(contains(checkup, "ok      " + bin + "/gcc-90: found the bug"));
  CHECK(contains(checkup, "ok      " + bin + "/g++: found the bug"));
  CHECK(contains(checkup, "warning " + bin + "/clang-91: it builds no program"));
  CHECK_FALSE(contains(checkup, "/cc:"));

  install("g++", "g++ -static");
  const CommandResult broken = here.run(doctor);
  CHECK(broken.status == 1);
  CHECK_MESSAGE(contains(broken.output, "FAILED  " + bin + "/g++: "), broken.output);
}

TEST_CASE("the example of a CI job fails only on a new bug, and writes SARIF") {
  const Workspace here;
  create_directory(here / "bin");
  create_symlink(Workspace::product(), here / "bin/breakpath");
  const Words check{"PATH=" + (here / "bin").string() + ":/usr/bin:/bin",
                    SOURCE_FOLDER "/examples/ci/check", "./program", "suite"};
  const std::string known = "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {\n"
                            "  int c = getchar();\n  if (c == 'a') abort();\n";
  here.build("gcc", known + "}\n");
  REQUIRE(here.analyze({}, "suite").status == 1);
  CHECK(here.run(check).status == 0);
  CHECK_FALSE(contains(readFile(here / "breakpath.sarif"), "by zero"));

  here.build("gcc", known + "  return 9 / c;\n}\n");
  CHECK(here.run(check).status == 1);
  CHECK(contains(readFile(here / "breakpath.sarif"), "division-by-zero"));
  CHECK_FALSE(contains(readFile(here / "suite/report.json"), "division-by-zero"));
}

} // namespace
} // namespace breakpath::testing
