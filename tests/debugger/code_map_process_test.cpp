// The map against a real process, in which the program notes the true addresses itself.
#include "debugger/process/process.h"
#include "debugger/sources/code_map.h"
#include "tests/debugger/sources_project.h"

using namespace breakpath;
using namespace breakpath::debugger;
using namespace breakpath::debugger::testing;

namespace {

constexpr const char* source = R"(#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define SHADOW { { char t = 1; seen[2] = &t; } long t = 2; seen[3] = &t; }
struct Wide { long items[5]; };
void* seen[16];
static short hidden[3];
__thread int perThread;
static __thread int alsoPerThread = 1;
static void mark(void) {}
static int own(int n) { return n; }
void frame(int first, struct Wide wide) {
  int x = 1;
  { int x = 2; seen[0] = &x; }
  seen[1] = &x;
  SHADOW
  seen[4] = &first;
  seen[5] = &wide;
  char cells[first];
  mark();
  seen[6] = cells;
  mark();
}
void aligned(int n) {
  _Alignas(64) char block[64];
  seen[0] = block;
  seen[1] = &n;
  mark();
}
int main(void) {
  static int count;
  { static char count; seen[0] = &count; }
  seen[1] = &count; seen[2] = hidden; seen[3] = &perThread; seen[4] = &alsoPerThread;
  seen[5] = &optind;
  seen[6] = own; seen[7] = strlen; seen[8] = puts; seen[9] = malloc;
  seen[10] = "a literal";
  frame(own(3), (struct Wide){{1}});
  aligned(7);
}
)";

struct Running {
  explicit Running(const std::string& command)
      : sources((project.build(command, source), project.load())),
        process({project.folder / "program"}, cancellation),
        map(sources, process.modules(), process.checkpoint()) {}

  ir::FunctionId function(const char* name) const { return idOf(sources.program.functions, name); }
  ir::GlobalId global(const char* name) const { return idOf(sources.program.globals, name); }

  Address wordAt(Address address) {
    Address word;
    REQUIRE(process.read(address, {reinterpret_cast<uint8_t*>(&word.value), sizeof word.value}));
    return word;
  }
  Address seen(unsigned index) { return wordAt(map.global(global("seen"))->begin + 8 * index); }

  /// Runs to the instruction of a function's last call.
  void runToLastCall(const char* name) {
    const auto& call = map.codeOf(function(name))->calls.back();
    REQUIRE(call);
    REQUIRE(process.runTo(call->anchor, 1).reason == Stop::Arrived);
  }

  /// The local that is declared after `skip` others of its name.
  Address local(const char* in, std::string_view name, int skip = 0) {
    const std::vector<ir::Local>& locals = sources.program.functions[function(in)].locals;
    size_t index = 0;
    while (locals.at(index).name != name || skip-- > 0) ++index;
    const std::optional<Slot> slot = map.codeOf(function(in))->locals[index];
    REQUIRE_MESSAGE(slot, name);
    const Address framePointer{process.registers()[Gpr::Rbp]};
    if (slot->base == Slot::StackPointer) return process.registers().sp() + slot->offset;
    if (slot->base == Slot::FramePointer) return framePointer + slot->offset;
    REQUIRE(map.codeOf(function(in))->cfaFollowsFramePointer);
    return framePointer + 16 + slot->offset;
  }

  ScratchProject project;
  Sources sources;
  Cancellation cancellation;
  Process process;
  CodeMap map;
};

void checkGlobals(Running& run) {
  CodeMap& map = run.map;
  for (const auto& [index, name, size] : {std::tuple(2, "hidden", 6U),
                                          {3, "perThread", 4},
                                          {4, "alsoPerThread", 4},
                                          {5, "optind", 4}}) {
    CHECK(map.global(run.global(name))->begin == run.seen(index));
    CHECK(map.global(run.global(name))->size() == size);
    CHECK(map.globalContaining(run.seen(index) + (size - 1)) == run.global(name));
  }
  CHECK(run.sources.program.globals[map.globalContaining(run.seen(0)).value()].size == 1);
  CHECK(run.sources.program.globals[map.globalContaining(run.seen(1)).value()].size == 4);
  CHECK_FALSE(map.globalContaining(run.process.registers().sp()));

  const auto [literal, start] = map.literalContaining(run.seen(10) + 4).value();
  CHECK(run.sources.program.literals[literal] == std::string("a literal") + '\0');
  CHECK(start == run.seen(10));
  CHECK(map.literal(literal) == start);
}

void checkFunctions(Running& run) {
  for (const auto& [index, name] :
       {std::pair(6, "own"), {7, "strlen"}, {8, "puts"}, {9, "malloc"}}) {
    CHECK(run.map.pointerTo(run.function(name)) == run.seen(index));
    CHECK(run.map.functionAt(run.seen(index)) == run.function(name));
  }
  CHECK(run.map.symbolAt(run.seen(6) + 1) == "own");
  CHECK(run.map.functionContaining(run.seen(6) + 1) == run.function("own"));
  CHECK_FALSE(run.map.isSystemCode(run.seen(6)));
  const Address caller = run.wordAt(Address{run.process.registers()[Gpr::Rbp]} + 8);
  CHECK(run.map.isSystemCode(caller));
  CHECK_FALSE(run.map.functionContaining(caller));
}

} // namespace

TEST_CASE("variables and functions are where the program finds them") {
  for (const std::string& compiler : bothCompilers)
    for (const std::string flags : {"", " -no-pie -fno-pie -gdwarf-4 -fstack-protector-all"}) {
      CAPTURE(compiler + flags);
      Running run(compiler + flags);
      const ir::Function& main = run.sources.program.functions[run.function("main")];
      const auto& callOfFrame = run.map.codeOf(run.function("main"))->calls[main.calls.size() - 2];
      REQUIRE(run.process.runTo(callOfFrame.value().anchor, 1).reason == Stop::Arrived);
      const ir::StatementId here =
          run.map.statementContaining(run.process.registers().pc()).value();
      CHECK(run.sources.program.statements[here].place.begin.line == 38);
      checkGlobals(run);
      checkFunctions(run);

      const Address body = run.map.codeOf(run.function("frame"))->body;
      REQUIRE(run.process.runToAny({&body, 1}).reason == Stop::Arrived);
      CHECK(static_cast<int>(run.wordAt(run.local("frame", "first")).value) == 3);
      run.runToLastCall("frame");
      CHECK(run.local("frame", "x", 1) == run.seen(0));
      CHECK(run.local("frame", "x") == run.seen(1));
      CHECK(run.local("frame", "t") == run.seen(2));
      CHECK(run.local("frame", "t", 1) == run.seen(3));
      CHECK(run.local("frame", "first") == run.seen(4));
      CHECK(run.local("frame", "wide") == run.seen(5));
      CHECK(run.wordAt(run.local("frame", "cells")) == run.seen(6));

      run.runToLastCall("aligned");
      CHECK(run.local("aligned", "block") == run.seen(0));
      CHECK(run.local("aligned", "n") == run.seen(1));
    }
}
