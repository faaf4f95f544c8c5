// What the `printf` and `scanf` families share: a format, and the arguments that follow it.
#pragma once

#include "interp/models/library.h"

#include <optional>

namespace breakpath::interp {

template <typename Directive>
bool isOneOf(const Directive& directive, std::string_view conversions) {
  return conversions.find(directive.conversion) != std::string_view::npos;
}

inline constexpr std::string_view floatConversions = "aAeEfFgG";

/// Whether the arguments follow the format themselves, or in a `va_list`.
enum class Passed : bool { Directly, InList };

class FormatArguments {
public:
  /// Those from argument `first` of the call on. Nothing for a list that the process made.
  static std::optional<FormatArguments> of(const LibraryCall& call, size_t first, Passed passed);

  size_t size() const { return passings_.size(); }
  const Value& operator[](size_t index) const;
  const ir::Passing& passingOf(size_t index) const { return passings_[index].passing; }
  /// An argument as a number of this width.
  Term integer(size_t index, unsigned width) const;

private:
  FormatArguments(const LibraryCall& call, const Frame* owner, size_t first,
                  std::span<const ir::Argument> passings)
      : call_(call), owner_(owner), first_(first), passings_(passings) {}

  const LibraryCall& call_;
  /// The variadic frame whose list it is, if it is one.
  const Frame* owner_;
  size_t first_;
  std::span<const ir::Argument> passings_;
};

} // namespace breakpath::interp
