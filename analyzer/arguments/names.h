// What a name says of its bearer. `errBufSz`, `err_buf_sz` and `errbufsz` are all read alike.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace breakpath::analyzer {

/// In lower case.
std::vector<std::string> wordsOf(std::string_view name);
/// `words` has blanks between them.
bool hasWord(std::string_view name, std::string_view words);

enum class Measure : uint8_t {
  None,
  /// Such as `pos` or `top`: it may be at the end.
  Position,
  /// Such as `head`: it is at an element.
  Index,
  /// Such as `n` or `count`, which may also count something else.
  Count,
  Length,
  Capacity,
};
Measure measureOf(std::string_view name);
inline bool isSize(Measure measure) { return measure >= Measure::Count; }

/// Whether `size` is named after `pointer`, as `key_len` is after `key`.
bool isNamedAfter(std::string_view size, std::string_view pointer);

} // namespace breakpath::analyzer
