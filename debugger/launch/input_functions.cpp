#include "debugger/launch/input_functions.h"

#include "debugger/binary/launchable.h"
#include "debugger/launch/assembler.h"
#include "debugger/launch/harness.h"
#include "support/error.h"

#include <algorithm>

namespace breakpath::debugger {
namespace {

using runtime::Control;

void addPatch(const MachineCode& code, Control& control) {
  if (control.patchCount == Control::maxPatches)
    throw UserError("the input functions have too many definitions", "name fewer of them");
  runtime::Patch& patch = control.patches[control.patchCount++];
  patch.address = code.start().value;
  patch.size = code.bytes().size();
  std::ranges::copy(code.bytes(), patch.bytes);
}

/// The function jumps to a stub nearby, which pushes its number and jumps to the runtime.
/// With a `target`, it only jumps there.
bool redirect(Address function, unsigned number, Control& control, Address target = {}) {
  constexpr uint64_t stubSize = 4096 / runtime::maxInputFunctions;
  for (const uint64_t pages : control.description.nearPages) {
    MachineCode stub({pages + runtime::NearPages::stubs + number * stubSize});
    if (!target.value) stub.add({0x6a, static_cast<uint8_t>(number)}); // push number
    stub.add({0xff, 0x25, 0, 0, 0, 0}); // jmp to the address that follows
    stub.addNumber(target.value ? target.value : control.description.serveInput, 8);
    MachineCode jump(function);
    jump.addJump(stub.start());
    if (!jump.isValid()) continue;
    addPatch(stub, control);
    addPatch(jump, control);
    return true;
  }
  return false;
}

bool isClock(const std::string& name) {
  return std::ranges::count(runtime::clockFunctions, name) > 0;
}

} // namespace

InputFunctions::InputFunctions(const std::vector<std::string>& named)
    : named_(named),
      all_(std::begin(runtime::servedFunctions), std::end(runtime::servedFunctions)) {
  // They share the stubs' slots. The one that serves objects is there already.
  for (const char* name : runtime::harnessActions)
    if (numberOf(name) == all_.size()) all_.emplace_back(name);
  for (const std::string& name : named)
    if (numberOf(name) == all_.size()) all_.push_back(name);
  if (all_.size() > runtime::maxInputFunctions)
    throw UserError("there are more than " + std::to_string(runtime::maxInputFunctions) +
                        " input functions",
                    "name fewer of them");
}

unsigned InputFunctions::numberOf(const std::string& name) const {
  return std::ranges::find(all_, name) - all_.begin();
}

void InputFunctions::replaceHarnessFunctions(const std::vector<Module>& modules,
                                             const std::filesystem::path& runtime,
                                             Control& control) const {
  const Module& program = modules.front();
  const std::vector<FunctionDefinition> own = findFunctions(program.path, isHarnessFunction);
  if (own.empty()) return;
  // A copy of an assumption or of an error does no harm, but one of an input function does.
  std::vector<std::string> givingInput;
  for (const auto& [name, address] : own)
    if (name.starts_with(runtime::nondetPrefix)) givingInput.push_back(name);
  if (!givingInput.empty()) findReplaceable(program.path, givingInput);

  const auto library = std::ranges::find(modules, runtime, &Module::path);
  for (const auto& [name, target] : findFunctions(runtime, isHarnessFunction))
    for (const FunctionDefinition& function : own)
      if (function.name == name && !redirect({program.bias + function.address}, numberOf(name),
                                             control, {library->bias + target}))
        throw UserError(name + " lies out of the runtime's reach", "remove its definition");
}

void InputFunctions::planPatches(const std::vector<Module>& modules,
                                 const std::filesystem::path& runtime, Control& control) const {
  replaceHarnessFunctions(modules, runtime, control);
  std::vector<std::string> wanted = named_;
  std::erase_if(wanted, isClock);
  std::erase(wanted, runtime::allocationFunction);
  std::erase_if(wanted, isHarnessFunction);
  if (wanted.empty()) return;
  std::vector<std::string> missing = wanted;
  for (const Module& module : modules) {
    // A function of the C library that another hides stays as it is, for the library's own use.
    const bool isFallback = module.path == runtime || module.path.filename() == "libc.so.6";
    for (const auto& [name, address] :
         findReplaceable(module.path, isFallback ? missing : wanted)) {
      std::erase(missing, name);
      if (!redirect({module.bias + address}, numberOf(name), control))
        throw UserError("the input function " + name + " lies out of the runtime's reach",
                        "define it in the program itself");
    }
  }
  if (!missing.empty())
    throw UserError("the input function " + missing.front() + " has no symbol in " +
                        modules.front().path.string() + " or its libraries",
                    "check the name, and use a build that is not stripped and does not inline it");
}

void InputFunctions::serve(const Input& input, Control& control) const {
  std::vector<uint64_t> objectBytes;
  for (const InputString& string : input.strings)
    if (string.channel == Channel::Object)
      for (const char byte : string.bytes) objectBytes.push_back(static_cast<uint8_t>(byte));
  uint64_t used = 0;
  for (size_t number = 0; number < all_.size(); ++number) {
    const std::string& name = all_[number];
    control.resultsOf[number] = {used, 0, std::ranges::count(named_, name) > 0};
    const auto found = input.results.find(name);
    if (found == input.results.end() && name != runtime::objectFunction) continue;
    const std::vector<uint64_t>& results =
        found == input.results.end() ? objectBytes : found->second;
    if (results.size() > Control::maxResults - used)
      throw UserError("the input holds more than " + std::to_string(Control::maxResults) +
                          " results of input functions",
                      "use a shorter input");
    std::ranges::copy(results, control.results + used);
    control.resultsOf[number].count = results.size();
    used += results.size();
  }
}

std::map<std::string, uint64_t>
InputFunctions::callsIn(const runtime::Consumption& consumption) const {
  std::map<std::string, uint64_t> calls;
  for (size_t number = 0; number < all_.size(); ++number)
    if (consumption.calls[number] != 0) calls[all_[number]] = consumption.calls[number];
  return calls;
}

} // namespace breakpath::debugger
