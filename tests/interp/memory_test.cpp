#include "tests/interp/simulated.h"

#include <doctest/doctest.h>

#include <random>

using namespace breakpath;
using namespace breakpath::interp;

namespace {

/// Just before a page ends.
constexpr uint64_t start = 0x10000 - 100;

struct Fixture {
  solver::Context terms;
  Memory memory{std::make_shared<test::UniformCheckpoint>(0x11), {}};

  Memory::Load outcomeAt(uint64_t address, unsigned size) {
    Value value;
    return memory.peek(terms, address, size, value);
  }
  Value at(uint64_t address, unsigned size) {
    Value value;
    REQUIRE(memory.peek(terms, address, size, value) == Memory::Load::Done);
    return value;
  }
};

} // namespace

TEST_CASE_FIXTURE(Fixture, "memory and its copies behave as arrays of bytes do") {
  constexpr size_t size = 300;
  std::mt19937_64 random(3);
  const Expr variable = terms.variable("x", 64);
  solver::Model model;
  const uint64_t input = random();
  model.set(variable.variable(), input);
  solver::Evaluator evaluate;
  std::vector<uint8_t> bytes(size + 8, 0x11);
  std::vector<std::pair<Memory, std::vector<uint8_t>>> copies;
  for (int round = 0; round < 2000; ++round) {
    const size_t to = random() % size;
    const size_t from = random() % size;
    const size_t count = random() % (size - std::max(to, from));
    const unsigned width = 1 + random() % 8;
    const uint64_t word = random();
    switch (random() % 6) {
    case 0: memory.store(start + to, width, {word}), std::memcpy(&bytes[to], &word, width); break;
    case 1:
      memory.store(start + to, width, Value::of(terms.extract(variable, 0, 8 * width))),
          std::memcpy(&bytes[to], &input, width);
      break;
    case 2:
      memory.fill(start + to, word, count), std::memset(&bytes[to], uint8_t(word), count);
      break;
    case 3:
      memory.copy(start + to, start + from, count), std::memmove(&bytes[to], &bytes[from], count);
      break;
    case 4: memory.forget(start + to, count), std::memset(&bytes[to], 0x11, count); break;
    default: copies.emplace_back(memory, bytes);
    }
  }
  for (const auto& [copy, expected] : copies) {
    memory = copy;
    for (size_t offset = 0; offset < size; offset += 7) {
      uint64_t word = 0;
      std::memcpy(&word, &expected[offset], 8);
      const Value value = at(start + offset, 8);
      REQUIRE((value.expr ? uint64_t(evaluate(value.expr, model)) : value.bits) == word);
    }
  }
}

TEST_CASE_FIXTURE(Fixture, "a pointer keeps its object only while it is whole") {
  const ObjectId object(ObjectId::Global, 5);
  memory.store(start, 8, {.bits = 3, .object = object});
  memory.copy(start + 96, start, 8);
  CHECK(at(start + 96, 8).object == object);
  CHECK(at(start + 96, 8).bits == 3);
  CHECK(outcomeAt(start, 4) == Memory::Load::PartOfPointer);
  memory.store(start, 1, {0});
  CHECK(outcomeAt(start, 8) == Memory::Load::PartOfPointer);
}

TEST_CASE_FIXTURE(Fixture, "provisional bytes are undefined until written, also in a copy") {
  CHECK(outcomeAt(8, 1) == Memory::Load::Unmapped);
  memory.store(provisionalStart, 2, {0x1234});
  memory.copy(start, provisionalStart, 4);
  CHECK(at(start, 2).bits == 0x1234);
  CHECK(outcomeAt(start, 4) == Memory::Load::Undefined);
  memory.learnUndefined(
      [](uint64_t, std::span<uint8_t> bytes) { return std::ranges::fill(bytes, 9), true; });
  CHECK(at(start + 2, 1).bits == 9);
  CHECK(at(start + 2, 1).indeterminate);
}

TEST_CASE_FIXTURE(Fixture, "only exact predictions are held against the process, which then wins") {
  const auto actual = std::make_shared<test::UniformCheckpoint>(0x22);
  const Expr variable = terms.variable("x", 8);
  memory.store(start, 1, {0x22});
  memory.store(start + 1, 1, {5}, Prediction::Loose);
  memory.store(start + 2, 1, Value::of(variable));
  CHECK(!memory.firstMisprediction(*actual));
  memory.store(start + 3, 1, {5});
  CHECK(memory.firstMisprediction(*actual) == start + 3);
  memory.rebase(actual, false);
  CHECK(at(start + 3, 1).bits == 0x22);
  CHECK(at(start + 2, 1).expr == variable);
}
