#include "debugger/process/processor.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace breakpath::debugger {
namespace {

constexpr uint64_t userCodeSegment = 0x33;
constexpr uint64_t userStackSegment = 0x2b;
static_assert(offsetof(FloatState, mxcsr) == 24 && offsetof(FloatState, xmm) == 160);

} // namespace

void Processor::refresh() {
  notePc(tracer_.pc());
  isStateKnown_ = false;
  lag_ = Lag::Nothing;
}

const ProcessorState& Processor::state() {
  if (!std::exchange(isStateKnown_, true)) {
    const Address programsPc = pc();
    state_ = tracer_.state();
    notePc(programsPc);
  }
  return state_;
}

void Processor::movePc(Address pc) {
  notePc(pc);
  lag_ = std::max(lag_, Lag::Pc);
}

void Processor::replace(const ProcessorState& state) {
  state_ = state;
  isStateKnown_ = true;
  lag_ = Lag::Everything;
}

void Processor::prepareToRun(Address entry) {
  if (lag_ == Lag::Everything) {
    runtime::ResumeFrame& frame = control_.resume;
    std::memcpy(frame.floatState, &state_.floats, sizeof state_.floats);
    std::copy_n(registers().general.begin(), std::size(frame.general), frame.general);
    frame.pc = entry.value;
    frame.codeSegment = userCodeSegment;
    frame.flags = state_.flags;
    frame.sp = registers().sp().value;
    frame.stackSegment = userStackSegment;
    tracer_.setPc({control_.description.resume});
  } else if (lag_ == Lag::Pc || entry != pc()) {
    tracer_.setPc(entry);
  }
}

std::vector<NativeFrame> Processor::backtrace(size_t limit) {
  if (lag_ == Lag::Everything) tracer_.setRegistersButPc(registers());
  return tracer_.backtrace(pc(), limit);
}

} // namespace breakpath::debugger
