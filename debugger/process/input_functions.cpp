#include "debugger/process/input_functions.h"

#include "debugger/process/executable.h"
#include "debugger/process/machine_code.h"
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
bool redirect(Address function, unsigned number, Control& control) {
  constexpr uint64_t stubSize = 4096 / runtime::maxInputFunctions;
  for (const uint64_t pages : control.description.nearPages) {
    MachineCode stub({pages + runtime::NearPages::stubs + number * stubSize});
    stub.add({0x6a, static_cast<uint8_t>(number)}); // push number
    stub.add({0xff, 0x25, 0, 0, 0, 0});             // jmp to the address that follows
    stub.addNumber(control.description.serveInput, 8);
    MachineCode jump(function);
    jump.addJump(stub.start());
    if (!jump.isValid()) continue;
    addPatch(stub, control);
    addPatch(jump, control);
    return true;
  }
  return false;
}

} // namespace

InputFunctions::InputFunctions(const std::vector<std::string>& named)
    : named_(named),
      all_(std::begin(runtime::servedFunctions), std::end(runtime::servedFunctions)) {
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

void InputFunctions::planPatches(const std::vector<Module>& modules,
                                 const std::filesystem::path& runtime, Control& control) const {
  if (named_.empty()) return;
  std::vector<std::string> missing = named_;
  for (const Module& module : modules) {
    // A function of the C library that another hides stays as it is, for the library's own use.
    const bool isFallback = module.path == runtime || module.path.filename() == "libc.so.6";
    for (const auto& [name, address] :
         findReplaceable(module.path, isFallback ? missing : named_)) {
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
  uint64_t used = 0;
  for (size_t number = 0; number < all_.size(); ++number) {
    control.resultsOf[number] = {used, 0};
    const auto found = input.results.find(all_[number]);
    if (found == input.results.end()) continue;
    if (found->second.size() > Control::maxResults - used)
      throw UserError("the input holds more than " + std::to_string(Control::maxResults) +
                          " results of input functions",
                      "use a shorter input");
    std::ranges::copy(found->second, control.results + used);
    control.resultsOf[number].count = found->second.size();
    used += found->second.size();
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
