#include "debugger/binary/object_file.h"
#include "debugger/proof/candidates.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

namespace breakpath::debugger {
namespace {

using llvm::StringRef;
using Words = std::vector<std::string>;

constexpr size_t mostChoices = 3;

StringRef constantsOf(const LinkedModule& module) {
  const Section* section = module.file.section(".rodata");
  return section ? asText(section->bytes) : "";
}

bool holds(const ObjectFile& object, StringRef text) {
  return std::ranges::any_of(object.sections, [&](const ObjectFile::Section& section) {
    return section.isLoaded && StringRef(asText(section.bytes)).contains(text);
  });
}

/// The paths in `constants` that end in the file name `name`.
Words spellingsOf(StringRef name, StringRef constants) {
  Words spellings;
  const auto isText = [](unsigned char c) { return c >= ' ' && c != 0xff; };
  for (size_t at = 0; (at = constants.find(name, at)) != StringRef::npos; at += name.size()) {
    size_t start = at;
    while (start > 0 && isText(constants[start - 1])) --start;
    const StringRef text = constants.slice(start, at + name.size());
    // It may be a string of its own, or a part of a message.
    for (const StringRef path : {text, text.substr(text.find_last_of(" ([") + 1)})
      if ((path == name || path.drop_back(name.size()).ends_with('/')) &&
          !llvm::is_contained(spellings, path))
        spellings.push_back(path.str());
  }
  return spellings;
}

Words matchesOf(const char* pattern, StringRef constants) {
  const llvm::Regex regex(pattern);
  Words found;
  for (llvm::SmallVector<StringRef> parts;
       found.size() < mostChoices && regex.match(constants, &parts);
       constants = constants.substr(parts[0].end() - constants.begin()))
    if (!llvm::is_contained(found, parts[0])) found.push_back(parts[0].str());
  return found;
}

} // namespace

std::vector<Choices> stringCandidates(const UnitToProve& unit, const Attempt& attempt,
                                      const MacroSurvey& macros) {
  const StringRef constants = constantsOf(*unit.module);
  // Constants may be compared as one block, so each candidate answers all questions at once.
  std::vector<Choices> all;
  const auto offer = [&](const std::string& question, const Words& values,
                         const std::string& before, const std::string& after) {
    if (values.empty()) return;
    all.resize(mostChoices);
    for (size_t index = 0; index < all.size(); ++index)
      all[index][question] = {
          {std::string(before).append(values[index % values.size()]).append(after)}};
  };
  const ObjectFile object(attempt.compiled.object);
  for (const std::filesystem::path& file : attempt.compiled.files) {
    const std::string name = file.filename();
    if (!constants.contains(name) || !holds(object, name)) continue;
    Words spellings = spellingsOf(name, constants);
    if (spellings != Words{file})
      offer(file, spellings, "-fmacro-prefix-map=" + file.native() + "=", "");
  }
  if (macros.mentions("__DATE__"))
    offer("__DATE__", matchesOf("[A-Z][a-z]{2} [ 123][0-9] [0-9]{4}", constants), "-D__DATE__=\"",
          "\"");
  if (macros.mentions("__TIME__"))
    offer("__TIME__", matchesOf("[012][0-9]:[0-5][0-9]:[0-6][0-9]", constants), "-D__TIME__=\"",
          "\"");
  return all;
}

} // namespace breakpath::debugger
