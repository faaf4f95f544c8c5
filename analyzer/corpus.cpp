#include "analyzer/corpus.h"

#include "analyzer/suite/suite.h"
#include "support/error.h"
#include "support/files.h"

#include <algorithm>

namespace breakpath::analyzer {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> filesIn(fs::path folder) {
  // AFL++ keeps its corpus there, among files that are no input.
  for (const char* queue : {"default/queue", "queue"})
    if (fs::is_directory(folder / queue)) folder /= queue;
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error))
    if (entry.is_regular_file(error) && !entry.path().filename().string().starts_with('.'))
      files.push_back(entry);
  if (files.empty())
    throw UserError("there is no seed in " + folder.string(),
                    "name a file, or a readable folder of files, with --seed");
  std::ranges::sort(files);
  return files;
}

debugger::Input readSeed(const fs::path& file, const interp::InputOptions& options) {
  std::string bytes = readFile(file);
  // The corpus of a JSON parser has files with the same extension.
  if (file.extension() == ".json" && bytes.find("\"format\"") != std::string::npos &&
      bytes.find("\"stdin\"") != std::string::npos)
    return readTest(file).input;
  const auto target =
      std::ranges::find(options.strings, debugger::Channel::File, &interp::StringOption::channel);
  if (target == options.strings.end()) return {std::move(bytes)};
  return {.strings = {{target->channel, target->name, std::move(bytes)}}};
}

} // namespace

std::vector<debugger::Input> readSeeds(const std::vector<fs::path>& paths,
                                       const interp::InputOptions& options) {
  std::vector<debugger::Input> seeds;
  for (const fs::path& path : paths) {
    std::error_code ignored;
    const std::vector<fs::path> files = fs::exists(path / "report.json", ignored) ? testsIn(path)
                                        : fs::is_directory(path, ignored)         ? filesIn(path)
                                                                          : std::vector{path};
    for (const fs::path& file : files) seeds.push_back(readSeed(file, options));
  }
  return seeds;
}

} // namespace breakpath::analyzer
