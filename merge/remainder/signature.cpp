#include "merge/remainder/signature.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Demangle/Demangle.h>

namespace breakpath::merge::remainder {
namespace {

constexpr std::string_view stringType =
    "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char>>";

} // namespace

Signature::Signature(const ir::Function& function) : first(function.returnsIndirectly ? 1 : 0) {
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(function.linkName.c_str()) || !demangler.isFunction()) return;
  const auto take = [](char* text) {
    return std::string(std::unique_ptr<char, decltype(&std::free)>(text, std::free).get());
  };
  scope = take(demangler.getFunctionDeclContextName(nullptr, nullptr));
  name = take(demangler.getFunctionBaseName(nullptr, nullptr));
  const std::string list = take(demangler.getFunctionParameters(nullptr, nullptr));
  for (int depth = 0; const char each : std::string_view(list).substr(1, list.size() - 2)) {
    depth += (each == '(' || each == '<') - (each == ')' || each == '>');
    if (parameters.empty() || (depth == 0 && each == ',')) parameters.emplace_back();
    if (depth > 0 || (each != ',' && (each != ' ' || !parameters.back().empty())))
      parameters.back() += each;
  }
}

int64_t sizeOfNumber(llvm::StringRef type) {
  type.consume_front("unsigned ");
  return llvm::StringSwitch<int64_t>(type)
      .Cases("char", "signed char", 1)
      .Case("short", 2)
      .Cases("int", "float", 4)
      .Cases("long", "long long", "double", 8)
      .Default(0);
}

llvm::StringRef plain(llvm::StringRef type) {
  type = type.rtrim('&');
  type.consume_back(" const");
  return type;
}

bool isString(llvm::StringRef type) { return plain(type) == llvm::StringRef(stringType); }

std::optional<ContainerType> ContainerType::named(llvm::StringRef type) {
  if (isString(type)) return ContainerType{};
  const Kind kind = type.consume_front("std::vector<")          ? Vector
                    : type.consume_front("std::deque<")         ? Deque
                    : type.consume_front("std::__cxx11::list<") ? List
                                                                : String;
  if (kind == String || !type.ends_with(">>")) return std::nullopt;
  const bool holdsStrings = type.consume_front(stringType);
  const auto [element, allocator] = type.split(", ");
  const int64_t size = holdsStrings && element.empty() ? stringSize : sizeOfNumber(element);
  if (size == 0 || !allocator.starts_with("std::allocator<")) return std::nullopt;
  return ContainerType{kind, size};
}

int64_t ContainerType::size() const {
  constexpr std::array<int64_t, 4> sizes{stringSize, 24, 80, 24};
  return sizes.at(kind);
}

} // namespace breakpath::merge::remainder
