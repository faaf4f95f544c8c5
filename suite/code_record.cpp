#include "suite/code_record.h"

#include <fmt/format.h>

namespace breakpath::suite {

void CodeRecord::absorb(CodeRecord part) {
  if (setting == 0) setting = part.setting;
  sawOutside |= part.sawOutside;
  functions.merge(part.functions);
  for (auto& [key, function] : part.functions) functions[key].ways.merge(function.ways);
}

Lines CodeRecord::write() const {
  Lines lines{fmt::format("setting\t{:016x}\t{}\t{:d}", setting, functions.size(), sawOutside)};
  for (const auto& [key, function] : functions) {
    lines.push_back(fmt::format("{:016x}\t{:016x}", key, function.hash));
    if (function.file != ir::none)
      lines.back() += fmt::format("\t{}\t{}\t{}\t{}", function.file, function.firstLine,
                                  function.lastLine, fmt::join(function.ways, ","));
  }
  return lines;
}

bool CodeRecord::read(std::string_view line) {
  const auto fields = fieldsOf(line, '\t');
  if (fields[0] == "setting") {
    sawOutside = fields.back() != "0";
    return fields.size() == 4 && readNumber(fields[1], setting, 16) &&
           readNumber(fields[2], listed);
  }
  uint64_t key = 0;
  Function function;
  if ((fields.size() != 2 && fields.size() != 6) || !readNumber(fields[0], key, 16) ||
      !readNumber(fields[1], function.hash, 16))
    return false;
  if (fields.size() == 6) {
    if (!readNumber(fields[2], function.file) || !readNumber(fields[3], function.firstLine) ||
        !readNumber(fields[4], function.lastLine))
      return false;
    for (const std::string_view digits : fieldsOf(fields[5], ','))
      if (uint32_t way = 0; readNumber(digits, way)) function.ways.insert(way);
  }
  functions[key] = std::move(function);
  return true;
}

} // namespace breakpath::suite
