#include "debugger/instruction.h"

#include <doctest/doctest.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

using namespace breakpath::debugger;

namespace {

Instruction decodeOne(const std::vector<uint8_t>& bytes) {
  const auto decoded = Decoder().decode(bytes, {0x1000});
  REQUIRE(decoded.size() == 1);
  CHECK(decoded[0].size == bytes.size());
  return decoded[0];
}

const auto firstTargetAtStart = llvm::TargetRegistry::targets().begin();

} // namespace

TEST_CASE("LLVM's list of targets is complete before any thread can look into it") {
  REQUIRE(firstTargetAtStart != llvm::TargetRegistry::targets().end());
  llvm::InitializeAllTargetInfos();
  CHECK(llvm::TargetRegistry::targets().begin() == firstTargetAtStart);
}

TEST_CASE("the decoder tells where control goes") {
  const Instruction call = decodeOne({0xe8, 0x10, 0, 0, 0});
  CHECK(call.flow == Instruction::Call);
  CHECK(call.target == Address{0x1015});
  const Instruction back = decodeOne({0x7e, 0xf0});
  CHECK(back.flow == Instruction::ConditionalJump);
  CHECK(back.target == Address{0xff2});
  const Instruction indirect = decodeOne({0xff, 0xe0});
  CHECK(indirect.flow == Instruction::Jump);
  CHECK(!indirect.target);
  CHECK(decodeOne({0xc3}).flow == Instruction::Return);
  CHECK(decodeOne({0x0f, 0x0b}).flow == Instruction::Trap);
}

TEST_CASE("the decoder describes memory operands") {
  const Instruction store = decodeOne({0x89, 0x54, 0x85, 0xd0}); // mov [rbp+rax*4-48], edx
  CHECK(store.memory->base == Gpr::Rbp);
  CHECK(store.memory->index == Gpr::Rax);
  CHECK(store.memory->scale == 4);
  CHECK(store.memory->displacement == -48);
  CHECK((store.writes && !store.reads && store.width == 4));

  const Instruction lea = decodeOne({0x48, 0x8d, 0x05, 1, 0, 0, 0});
  CHECK(lea.memory->base == Gpr::Rip);
  CHECK((!lea.reads && !lea.writes));

  const Instruction canary = decodeOne({0x64, 0x48, 0x8b, 0x04, 0x25, 0x28, 0, 0, 0});
  CHECK((canary.memory->threadLocal && canary.reads && canary.width == 8));

  const Instruction locked = decodeOne({0xf0, 0xff, 0x00}); // lock inc dword [rax]
  CHECK((locked.reads && locked.writes));

  const Instruction copy = decodeOne({0xf3, 0x48, 0xa5}); // rep movsq
  CHECK(copy.memory->base == Gpr::Rdi);
  CHECK(copy.source->base == Gpr::Rsi);
  CHECK((copy.repeats && copy.width == 8));
}

TEST_CASE("the decoder stops at bytes that are no instruction") {
  const std::vector<uint8_t> bytes{0x90, 0x55, 0xe8, 0x00};
  CHECK(Decoder().decode(bytes, {0}).size() == 2);
}
