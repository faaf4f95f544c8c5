#include "suite/nondet.h"

#include "debugger/runtime/protocol.h"
#include "suite/encoding/lines.h"

#include <algorithm>
#include <array>

namespace breakpath::suite {
namespace {

struct Row {
  /// Without the prefix of SV-COMP.
  std::string_view functions;
  ResultType type;
};

constexpr auto rows = std::to_array<Row>({
    {"bool _Bool", {"_Bool", 1}},
    {"char schar", {"char", 1, ResultType::Signed}},
    {"uchar u8", {"unsigned char", 1}},
    {"short", {"short", 2, ResultType::Signed}},
    {"ushort u16", {"unsigned short", 2}},
    {"int rand rand_r", {"int", 4, ResultType::Signed}},
    {"uint unsigned u32", {"unsigned int", 4}},
    {"long loff_t random lrand48 mrand48", {"long", 8, ResultType::Signed}},
    {"longlong", {"long long", 8, ResultType::Signed}},
    {"ulonglong", {"unsigned long long", 8}},
    {"float", {"float", 4, ResultType::Float}},
    {"double", {"double", 8, ResultType::Float}},
});

} // namespace

bool isNondetFunction(std::string_view function) {
  return function.starts_with(runtime::nondetPrefix);
}

ResultType typeOfResult(std::string_view function) {
  if (isNondetFunction(function))
    function.remove_prefix(std::string_view(runtime::nondetPrefix).size());
  else if (function.find("rand") == std::string_view::npos)
    function = {};
  for (const Row& row : rows)
    if (std::ranges::count(fieldsOf(row.functions, ' '), function) > 0) return row.type;
  return {"unsigned long", 8};
}

} // namespace breakpath::suite
