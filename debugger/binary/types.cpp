#include "debugger/binary/types.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace breakpath::debugger {

const Type& Types::named(Type type) {
  const Type*& known = known_[{type.name, type.target}];
  if (!known) known = &add(std::move(type));
  return *known;
}

const Type& Types::integer(unsigned bits, bool isSigned) {
  const char* name = bits == 8    ? "char"
                     : bits == 16 ? "short"
                     : bits == 32 ? "int"
                     : bits == 64 ? "long"
                                  : "__int128";
  return named(
      {Type::Integer, fmt::format("{}{}", isSigned ? "" : "unsigned ", name), bits / 8, isSigned});
}

const Type& Types::floating(unsigned bits) {
  return named({Type::Float,
                bits == 32   ? "float"
                : bits == 64 ? "double"
                             : "long double",
                bits > 64 ? 16 : bits / 8});
}

const Type& Types::pointerTo(const Type& target) {
  std::string name = target.name;
  const size_t suffix = name.find(target.kind == Type::Array ? '[' : '(');
  if ((target.kind == Type::Array || target.kind == Type::Function) && suffix != name.npos)
    name.insert(suffix, "(*)");
  else
    name += name.ends_with('*') ? "*" : " *";
  return named({Type::Pointer, name, sizeof(void*), false, &target});
}

const Type& Types::arrayOf(const Type& element, uint64_t count) {
  std::string name = element.name;
  name.insert(std::min(name.find('['), name.size()), count ? fmt::format("[{}]", count) : "[]");
  return named({Type::Array, name, element.size * count, false, &element, count});
}

const Type* Types::builtIn(const std::string& name) {
  if (name == "void") return &named({Type::Void, name});
  if (name == "bool" || name == "_Bool") return &named({Type::Boolean, "bool", 1});
  if (name == "float" || name == "double") return &floating(name == "float" ? 32 : 64);
  if (name == "long double") return &floating(80);
  if (name == "size_t" || name == "uintptr_t") return &integer(64, false);
  if (name == "ssize_t" || name == "intptr_t" || name == "ptrdiff_t") return &integer(64, true);
  for (const unsigned bits : {8, 16, 32, 64})
    if (const std::string exact = fmt::format("int{}_t", bits);
        name == exact || name == "u" + exact)
      return &integer(bits, name == exact);
  const std::map<std::string_view, unsigned> widths{
      {"char", 8}, {"short", 16}, {"long", 64}, {"__int128", 128}};
  unsigned bits = 32;
  bool isSigned = true;
  for (const std::string_view word : llvm::split(name, ' ')) {
    isSigned &= word != "unsigned";
    if (widths.contains(word))
      bits = widths.at(word);
    else if (word != "int" && word != "signed" && word != "unsigned")
      return nullptr;
  }
  return name.empty() ? nullptr : &integer(bits, isSigned);
}

} // namespace breakpath::debugger
