// A string of C to a program that can be followed, with a fake in place of the process.
#pragma once

#include "interp/models/library.h"
#include "interp/semantics/control/calls.h"
#include "interp/semantics/control/execute.h"
#include "interp/semantics/control/frames.h"
#include "tests/frontend/parsed.h"

namespace breakpath::test {

/// All memory but the first page is writable, and holds one byte.
class UniformCheckpoint final : public debugger::Checkpoint {
public:
  explicit UniformCheckpoint(uint8_t byte = 0) { page_.fill(byte); }

  const uint8_t* page(debugger::Address address) const override {
    return isWritable(address) ? page_.data() : nullptr;
  }
  bool isWritable(debugger::Address address) const override { return address.value >= pageSize; }
  const debugger::Registers& registers() const override { return registers_; }
  const debugger::InputProgress& progress() const override { return progress_; }

private:
  std::array<uint8_t, pageSize> page_{};
  debugger::Registers registers_;
  debugger::InputProgress progress_;
};

/// It has the globals, and no code.
class FakeAddresses final : public debugger::AddressMap {
public:
  explicit FakeAddresses(const ir::Program& program) : program_(program) {}

  std::optional<debugger::AddressRange> global(ir::GlobalId global) override {
    const debugger::Address begin{(uint64_t{global} + 1) << 20};
    return debugger::AddressRange{begin, begin + program_.globals[global].size};
  }
  const debugger::FunctionCode* codeOf(ir::FunctionId) override { return nullptr; }
  std::optional<debugger::Address> pointerTo(ir::FunctionId) override { return {}; }
  std::optional<ir::FunctionId> functionAt(debugger::Address) override { return {}; }
  std::optional<debugger::AddressRange> variable(std::string_view) const override { return {}; }
  std::optional<ir::GlobalId> globalContaining(debugger::Address) override { return {}; }
  std::optional<debugger::Address> literal(ir::LiteralId) override { return {}; }
  std::optional<std::pair<ir::LiteralId, debugger::Address>>
  literalContaining(debugger::Address) override {
    return {};
  }

private:
  const ir::Program& program_;
};

/// It starts `main`, gives 7 for each native call, and notes what it was asked.
class FakeBridge final : public interp::NativeBridge {
public:
  using Context = interp::ExecutionContext;

  std::vector<std::string> requests;
  bool confirms = true;

  void run(Context& context) override {
    pushFrame(context, context.image().routine(functionId(context.program, "main")));
  }
  void call(Context& context, const interp::Routine* callee) override {
    requests.push_back("call " + callee->source->name);
    finishCall(context, {7});
  }
  void returnFromFunction(Context& context, const interp::Value& result) override {
    exitUnlessProcessIsNeeded(context, result, false);
    throw interp::Ending{interp::Ending::Exited, static_cast<int>(context.evaluate(result) & 0xff)};
  }
  void finishStatement(Context& context, const interp::NeedsNativeRun& need) override {
    context.abandon(interp::Incompleteness::Unsupported, need.what);
  }
  bool confirm(Context&, interp::BugKind kind, const std::optional<interp::Touch>&) override {
    requests.push_back("confirm " + std::string(nameOf(kind)));
    return confirms;
  }
  bool takeHotRange(Context&) override { return false; }
  void loopTurned(Context&, interp::Frame::Loop&) override {}
  bool isHotRecursion(Context&, const interp::Routine&) override { return false; }
  void synchronize(Context&) override {}
  void inspect(Context&, interp::ObjectId) override {}
  void noteForeignWrite(Context&) override {}
};

/// `body` is that of `main`, after it has read the bytes `in[0]` to `in[3]`.
struct Simulated {
  explicit Simulated(const std::string& body, const std::string& declarations = "",
                     const interp::LibraryFunction* extraModel = nullptr)
      : sources{parsed("long read(int, void*, unsigned long);" + declarations +
                       "\nint main(void) { unsigned char in[4]; read(0, in, 4);\n" + body + "}")},
        image(sources, analysis, addresses, library, std::make_shared<UniformCheckpoint>(),
              [=](interp::Routine& routine) {
                const std::string& name = routine.source->linkName;
                routine.library = extraModel && extraModel->names == name
                                      ? extraModel
                                      : interp::findLibraryFunction(name);
              }) {}

  debugger::Sources sources;
  taint::Analysis analysis{sources.program, {.effectOf = [](const std::string&) {
                             return std::optional<taint::LibraryEffect>();
                           }}};
  FakeAddresses addresses{sources.program};
  debugger::LibraryAddresses library{.errorNumber = {0x8000}, .version = "2.36"};
  interp::LoadedProgram image;
  FakeBridge bridge;
  interp::Options options{.input = {.standardInput = {4, 4}}};
  Cancellation cancellation;
  solver::Context terms;
  solver::Solver solver{terms, {}, cancellation};
  interp::Inputs inputs{terms, options.input, sources.program};
  interp::Environment environment{image, bridge, inputs, terms, solver, options, cancellation};

  std::string inputOf(const interp::State& state) const {
    return inputs.valuesOf(state.model, state.input).standardInput;
  }
};

} // namespace breakpath::test
