#include "tests/debugger/running.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <csignal>

using namespace breakpath;
using namespace breakpath::debugger;
using namespace breakpath::debugger::testing;

namespace {

std::vector<Instruction> instructionsOf(Running& run, const std::string& function) {
  const AddressRange range = run.range(function);
  std::vector<uint8_t> code(range.size());
  REQUIRE(run->read(range.begin, code));
  return Decoder().decode(code, range.begin);
}

Anchor anchorAt(const Instruction& start, const std::vector<Instruction>& function) {
  Address end = function.back().end();
  for (const Instruction& each : function) {
    if (each.target > start.address) end = std::min(end, *each.target);
    if (each.flow == Instruction::Call && each.end() > start.address)
      end = std::min(end, each.end());
  }
  return {start.address, static_cast<uint32_t>(end - start.address)};
}

constexpr const char* busyLoop = R"(
  long total, rounds;
  double scale = 1.5, weight;
  long step(long i) { return i % 3; }
  long (*indirect)(long) = step;
  int main(void) {
    for (long i = 0; i < 100000; ++i) {
      rounds = i;
      if (i & 1) total += step(i); else total += indirect(i) + atoi("0");
      weight += scale;
    }
    return total == 99999 && weight == 150000 ? 0 : 1;
  })";

} // namespace

TEST_CASE("counting visits in the process agrees with stopping at each, at every instruction") {
  for (const std::string& compiler : compilers) {
    Running run(busyLoop, compiler, {}, {compiler == "gcc" ? "-fno-plt" : "-no-pie"});
    run.runTo("main");
    const auto start = run->checkpoint();
    const std::vector<Instruction> code = instructionsOf(run, "main");
    size_t counted = 0;
    for (const Instruction& instruction : code) {
      CAPTURE(instruction.address - code.front().address);
      REQUIRE(run->restore(start));
      if (run->runTo({instruction.address, 0}, 3).reason != Stop::Arrived) continue;
      const Registers expected = run->registers();
      const long round = run.global("rounds");

      REQUIRE(run->restore(start));
      const uint64_t stops = run->statistics().stops;
      REQUIRE(run->runTo(anchorAt(instruction, code), 3).reason == Stop::Arrived);
      counted += run->statistics().stops == stops + 1;
      CHECK(run->registers().general == expected.general);
      CHECK(run.global("rounds") == round);
      run->runTo(anchorAt(instruction, code), 2);
      CHECK(run.finish() == 0);
    }
    CHECK(counted >= 15);
  }
}

TEST_CASE("a breakpoint that is lifted stops nothing, and stops again once it is back") {
  Running run(busyLoop, "gcc");
  run.runTo("main");
  const auto start = run->checkpoint();
  std::vector<Address> all;
  for (const Instruction& each : instructionsOf(run, "step")) all.push_back(each.address);
  for (const Address kept : all) {
    REQUIRE(run->restore(start));
    for (const Address next : std::span(all).first(3)) {
      REQUIRE(run->runToAny(all).reason == Stop::Arrived);
      CHECK(run->registers().pc() == next);
    }
    REQUIRE(run->runToAny({&kept, 1}).reason == Stop::Arrived);
    REQUIRE(run->runToAny({&kept, 1}).reason == Stop::Arrived);
    CHECK(run->registers().pc() == kept);
    CHECK(run.finish() == 0);
  }
}

TEST_CASE("a counted run may start at its anchor or among the displaced instructions") {
  Running run(busyLoop);
  const Anchor step{run.address("step"), 8};
  REQUIRE(run->runTo(step, 50'000).reason == Stop::Arrived);
  CHECK(run->registers()[Gpr::Rdi] == 49'999);
  CHECK(run.isInside("main"));
  run->runTo(step, 1);
  CHECK(run->registers()[Gpr::Rdi] == 50'000);

  const Address second = instructionsOf(run, "step").at(1).address;
  run->runToAny({&second, 1});
  run->runTo(step, 1000);
  CHECK(run->registers()[Gpr::Rdi] == 51'000);
  CHECK(run->statistics().stops == 5);
  CHECK(run->runTo(step, 49'000).reason == Stop::Exited);
}

TEST_CASE("breakpoints are reached in order, also after a rewind onto one") {
  Running run(busyLoop, "clang-19");
  std::vector<Address> everywhere;
  for (const Instruction& each : instructionsOf(run, "step")) everywhere.push_back(each.address);
  const auto code = run.load<std::array<uint8_t, 8>>(everywhere[0]);
  run->runToAny(everywhere);
  const auto first = run->checkpoint();
  for (int round = 0; round < 2; ++round) {
    for (size_t i = 1; i <= everywhere.size(); ++i) {
      REQUIRE(run->runToAny(everywhere).reason == Stop::Arrived);
      CHECK(run->registers().pc() == everywhere[i % everywhere.size()]);
    }
    CHECK(run->registers()[Gpr::Rdi] == 1);
    REQUIRE(run->restore(first));
  }
  CHECK(run.load<std::array<uint8_t, 8>>(everywhere[0]) == code);
  CHECK(first->page({everywhere[0].value & ~4095})[everywhere[0].value & 4095] == code[0]);
  // The breakpoints that are left do not end another kind of run.
  CHECK(run.runTo("mark", 2).reason == Stop::Exited);
}

TEST_CASE("a fault or a hang in a detour is at the program's own instruction") {
  Running run(R"(
    __attribute__((naked)) void poke(int* at) { __asm__("nop; movl $1, (%rdi); ret"); }
    __attribute__((naked)) void spin(void) { __asm__("mov $7, %ecx; 1: .nops 5; jmp 1b"); }
    int main(void) {
      int fine;
      poke(&fine);
      if (getchar() == 's') spin();
      poke(0);
    })",
              "clang-19", {.hangLimit = std::chrono::milliseconds(200)});
  const auto start = run->checkpoint();
  CHECK(run.runTo("poke", 3).code == SIGSEGV);
  CHECK(run->registers().pc() == run.address("poke") + 1);

  REQUIRE(run->restore(start));
  run->setInput({"s"});
  CHECK(run->runTo({run.address("spin") + 5, 5}, ~uint64_t{0}).reason == Stop::Hung);
  CHECK(run.range("spin").contains(run->registers().pc()));
  CHECK(run->registers()[Gpr::Rcx] == 7);
}

TEST_CASE("a run stops before the access to some data") {
  for (const std::string& compiler : compilers) {
    Running run(R"(
      int cells[8];
      void fill(void) { for (int i = 0; i < 8; ++i) cells[i] = i + 1; }
      int main(void) { fill(); })",
                compiler);
    run.runTo("fill");
    const auto start = run->checkpoint();
    const AddressRange code = run.range("fill");
    const Address third = run.address("cells") + 8;
    const AddressRange data{third + 3, third + 5};
    REQUIRE(run->runUntilAccess({&code, 1}, data, 100).reason == Stop::Arrived);
    CHECK(run.load<std::array<int, 3>>(run.address("cells")) == std::array{1, 2, 0});
    REQUIRE(run->runUntilAccess({&code, 1}, data, 100).reason == Stop::Arrived);
    CHECK(run.load<std::array<int, 2>>(third) == std::array{3, 0});
    CHECK(run->runUntilAccess({&code, 1}, data, 100).reason == Stop::Exited);
    REQUIRE(run->restore(start));
    CHECK(run->runUntilAccess({&code, 1}, data, 3).reason == Stop::Hung);
  }
}

TEST_CASE("floating-point results are read, and survive a rewind") {
  Running run(R"(
    #include <fenv.h>
    long double wide(void) { return 2.5L; }
    double narrow(void) { return 0.25; }
    int main(void) {
      fesetround(FE_DOWNWARD);
      long double a = wide();
      double b = narrow();
      EXPECT(fegetround() == FE_DOWNWARD);
      fesetround(FE_UPWARD);
      return a * 10 + b * 4;
    })",
              "gcc", {}, {"-lm"});
  const auto toEndOf = [&](const std::string& function) {
    run->runTo({instructionsOf(run, function).back().address, 1}, 1);
    return run->checkpoint();
  };
  const auto inWide = toEndOf("wide");
  CHECK(std::bit_cast<long double>(run->longDoubleResult()) == 2.5L);
  const auto inNarrow = toEndOf("narrow");
  CHECK(std::bit_cast<double>(run->floatResult(0)) == 0.25);
  for (const auto& checkpoint : {inNarrow, inWide, inNarrow}) {
    REQUIRE(run->restore(checkpoint));
    CHECK(run.finish() == 26);
  }
}

TEST_CASE("a backtrace has the frames of the state that was rewound to") {
  Running run("void inner(void) { mark(); } int main(void) { inner(); mark(); }");
  const auto returnAddress = [&] { return run->backtrace(2).at(1).pc; };
  run.runTo("mark");
  const auto nested = run->checkpoint();
  run.runTo("mark");
  CHECK(run.range("main").contains(returnAddress()));

  REQUIRE(run->restore(nested));
  const std::vector<NativeFrame> frames = run->backtrace(3);
  REQUIRE(frames.size() == 3);
  CHECK(frames[0].pc == run.address("mark"));
  CHECK(frames[0].cfa == run->registers().sp() + 8);
  CHECK(run.range("inner").contains(frames[1].pc));
  CHECK(frames[1].cfa == frames[1].framePointer + 16);
  CHECK(frames[2].sp == frames[1].cfa);
  CHECK(frames[2].pc == run.load<Address>(frames[1].framePointer + 8));

  const auto elsewhere = std::bit_cast<std::array<uint8_t, 8>>(frames[2].pc);
  run->write(frames[0].sp, elsewhere);
  CHECK(returnAddress() == frames[2].pc);
}

TEST_CASE("a run that is interrupted anywhere goes on unharmed") {
  Running run(R"(
    long rounds, sum, stop;
    long twice(long x) { return 2 * x; }
    int main(void) {
      while (!stop) sum += twice(++rounds);
      return sum == rounds * (rounds + 1) ? 0 : 1;
    })");
  const std::vector<Instruction> code = instructionsOf(run, "main");
  const auto call = std::ranges::find(code, Instruction::Call, &Instruction::flow);
  for (int i = 0; i < 30; ++i) {
    if (i % 2 == 0) REQUIRE(run->restore(run->checkpoint()));
    run.cancellation.setDeadline(Cancellation::Clock::now() + std::chrono::milliseconds(2));
    REQUIRE(run->runTo({call->address, 5}, ~uint64_t{0}).reason == Stop::Cancelled);
  }
  run.cancellation.setDeadline(Cancellation::Clock::time_point::max());
  const uint8_t stop = 1;
  run->write(run.address("stop"), {&stop, 1});
  CHECK(run.finish() == 0);
}
