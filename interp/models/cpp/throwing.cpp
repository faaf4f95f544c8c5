// The functions through which the headers of libstdc++ throw its own exceptions.
#include "interp/models/cpp/exceptions.h"
#include "interp/models/stdlib/allocation.h"
#include "interp/models/text/text.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/memory/region.h"
#include "interp/semantics/values/pointers.h"

#include <string>
#include <vector>

namespace breakpath::interp {
namespace {

constexpr uint64_t word = sizeof(void*);

enum class Message : uint8_t { None, Plain, Formatted };

/// Forks on the number of digits.
void appendNumber(ExecutionContext& path, std::vector<Term>& text, Term number) {
  constexpr unsigned mostDigits = 20;
  uint64_t power = 1;
  for (unsigned digits = 1; digits < mostDigits && !path.branch(number < power * 10); ++digits)
    power *= 10;
  for (; power > 0; power /= 10) {
    // The mask tells the simplifier that this is no terminator.
    const Term digit = (number / power).apply(solver::Op::URemainder, number.like(10));
    text.push_back(path.constant('0' >> 4, 4).above(digit.resize(4)));
  }
}

/// libstdc++ knows `%s` and `%zu` here.
std::optional<std::vector<Term>> messageOf(LibraryCall& call, Message kind) {
  const std::optional<std::string> format = constantString(call.path, call[0]);
  if (!format || format->empty()) return std::nullopt;
  std::vector<Term> text;
  size_t argument = 1;
  for (size_t at = 0; at < format->size(); ++at) {
    std::optional<std::string> piece = format->substr(at, 1);
    if (kind == Message::Formatted && format->compare(at, 3, "%zu") == 0) {
      appendNumber(call.path, text, call.integer(argument++, 64));
      piece = "";
      at += 2;
    } else if (kind == Message::Formatted && format->compare(at, 2, "%s") == 0) {
      piece = constantString(call.path, call[argument++]);
      ++at;
    }
    if (!piece) return std::nullopt;
    for (const char each : *piece) text.push_back(call.path.constant(each, 8));
  }
  return text;
}

/// A message is shared between the copies of its exception. Its length, its capacity and its number
/// of further owners come before it.
Value allocateMessage(LibraryCall& call, const std::vector<Term>& text) {
  ExecutionContext& path = call.path;
  const Value block = allocateOrAbandon(call, path.constant(3 * word + text.size() + 1, 64));
  noteAllocator(path, block.object, Allocator::New);
  Region target(path, block, Access::Write);
  target.store(0, word, {text.size()});
  target.store(word, word, {text.size()});
  target.store(2 * word, sizeof(int), {});
  for (size_t i = 0; i < text.size(); ++i) target.store(3 * word + i, 1, Value::of(text[i].expr()));
  target.store(3 * word + text.size(), 1, {});
  return advance(path, block, {3 * word});
}

std::optional<Value> throwClass(LibraryCall& call, std::string_view name, Message kind) {
  ExecutionContext& path = call.path;
  const auto type = path.image().addresses.variable("_ZTI" + std::string(name));
  const auto vtable = path.image().addresses.variable("_ZTV" + std::string(name));
  if (!type || !vtable) return std::nullopt;
  // None of these classes has a virtual base, so the object need not exist yet.
  expectHandler(path, type->begin.value, {});
  std::optional<std::vector<Term>> text;
  if (kind != Message::None) text = messageOf(call, kind);
  if (kind != Message::None && !text) return std::nullopt;

  const uint64_t functions = vtable->begin.value + 2 * word;
  const Value object = allocateException(call, text ? 2 * word : word);
  store(path, object, pointerType, {functions});
  if (text) store(path, advance(path, object, {word}), pointerType, allocateMessage(call, *text));
  throwException(path, object, type->begin.value, loadPlain(path, {}, functions, word));
  return Value{};
}

/// `_ZSt20__throw_length_errorPKc` throws `St12length_error`.
template <Message kind>
std::optional<Value> throwNamed(LibraryCall& call) {
  std::string_view name = call.function.name;
  for (const std::string_view lead : {"std::", "__cxa_", "__", "throw_"})
    if (name.starts_with(lead)) name.remove_prefix(lead.size());
  if (kind == Message::Formatted) name.remove_suffix(std::string_view("_fmt").size());
  return throwClass(call, "St" + std::to_string(name.size()) + std::string(name), kind);
}

constexpr LibraryFunction rows[] = {
    {"_ZSt17__throw_bad_allocv _ZSt28__throw_bad_array_new_lengthv _ZSt16__throw_bad_castv "
     "_ZSt25__throw_bad_function_callv __cxa_throw_bad_array_new_length __cxa_bad_cast "
     "__cxa_bad_typeid",
     "Throw the class that they name.", 0, throwNamed<Message::None>, onlyReads},
    {"_ZSt19__throw_logic_errorPKc _ZSt20__throw_domain_errorPKc _ZSt24__throw_invalid_argumentPKc "
     "_ZSt20__throw_length_errorPKc _ZSt20__throw_out_of_rangePKc _ZSt21__throw_runtime_errorPKc "
     "_ZSt19__throw_range_errorPKc _ZSt22__throw_overflow_errorPKc "
     "_ZSt23__throw_underflow_errorPKc",
     "The same, with a message.", 1, throwNamed<Message::Plain>, onlyReads},
    {"_ZSt24__throw_out_of_range_fmtPKcz",
     "If it is caught, forks on the digits of each number in the message.", 1,
     throwNamed<Message::Formatted>, onlyReads},
};

} // namespace

std::optional<Value> throwStandard(LibraryCall& call, std::string_view name) {
  return throwClass(call, name, Message::None);
}

std::span<const LibraryFunction> cppThrowingFunctions() { return rows; }

} // namespace breakpath::interp
