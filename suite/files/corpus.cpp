#include "suite/files/corpus.h"

#include "suite/files/folder.h"
#include "suite/files/ktest.h"
#include "suite/files/layout.h"
#include "support/error.h"
#include "support/files.h"

#include <algorithm>
#include <functional>

namespace breakpath::suite {
namespace {

namespace fs = std::filesystem;

/// No input is longer, so the rest of a raw file need not be kept.
constexpr size_t longestInput = 1 << 20;

bool isKtest(const fs::path& file) { return file.extension() == ".ktest"; }

/// AFL++ keeps a corpus for each instance, in NAME/queue, among files that are no input.
std::vector<fs::path> corporaIn(const fs::path& folder) {
  std::error_code error;
  if (fs::is_directory(folder / "queue", error)) return {folder / "queue"};
  std::vector<fs::path> queues;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error))
    if (fs::is_directory(entry.path() / "queue", error)) queues.push_back(entry.path() / "queue");
  return queues.empty() ? std::vector{folder} : queues;
}

std::vector<fs::path> filesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::path& corpus : corporaIn(folder))
    for (const fs::directory_entry& entry : fs::directory_iterator(corpus, error))
      if (entry.is_regular_file(error) && !entry.path().filename().string().starts_with('.'))
        files.push_back(entry);
  // KLEE leaves logs beside its tests.
  if (std::ranges::any_of(files, isKtest)) std::erase_if(files, std::not_fn(isKtest));
  if (files.empty())
    throw UserError("there is no seed in " + folder.string(),
                    "name a file, or a readable folder of files, with --seed");
  std::ranges::sort(files);
  return files;
}

debugger::Input readSeed(const fs::path& file, const interp::InputOptions& options) {
  std::string bytes = readFile(file, largestTest);
  if (isKtest(file)) return parseKtest(bytes, file, options);
  // The corpus of a JSON parser has files with the same extension.
  const bool looksLikeTest =
      bytes.find("\"format\"") != std::string::npos && bytes.find("\"stdin\"") != std::string::npos;
  if (file.extension() == ".json" && (looksLikeTest || isTestFileName(file.filename())))
    return parseTest(bytes, file).input;
  bytes = bytes.substr(0, longestInput);
  const auto target = std::ranges::find_if(options.strings, [](const interp::StringOption& each) {
    return each.channel == debugger::Channel::File && !each.size.isDefault &&
           !each.name.starts_with("/dev/");
  });
  if (target == options.strings.end()) return {std::move(bytes)};
  return {.strings = {{target->channel, target->name, std::move(bytes)}}};
}

} // namespace

std::vector<debugger::Input> readSeeds(const std::vector<fs::path>& paths,
                                       const interp::InputOptions& options) {
  std::vector<debugger::Input> seeds;
  for (const fs::path& path : paths) {
    std::error_code ignored;
    const std::vector<fs::path> files = fs::exists(path / layout::reportName, ignored)
                                            ? testsIn(path)
                                        : fs::is_directory(path, ignored) ? filesIn(path)
                                                                          : std::vector{path};
    for (const fs::path& file : files) seeds.push_back(readSeed(file, options));
  }
  return seeds;
}

} // namespace breakpath::suite
