#include "suite/files/ahead_writer.h"

#include "suite/files/layout.h"

#include <fcntl.h>

namespace breakpath::suite {

AheadWriter::AheadWriter(const std::filesystem::path& suite, std::launch policy)
    : policy_(policy), folder_(open(suite.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)),
      list_(open((suite / layout::aheadName).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
                 0666)) {}

void AheadWriter::add(const std::string& name, const Test& test) {
  constexpr size_t testsInBatch = 256;
  batch_.emplace_back(name, test);
  if (batch_.size() == testsInBatch) handOver();
}

void AheadWriter::handOver() {
  if (writing_.valid()) writing_.get();
  // If no thread can start, it is written at the next hand-over.
  writing_ = std::async(policy_ | std::launch::deferred,
                        [this, batch = std::exchange(batch_, {})] { write(batch); });
}

std::vector<std::string> AheadWriter::finish() {
  if (writing_.valid()) writing_.get();
  write(std::exchange(batch_, {}));
  return std::exchange(failed_, {});
}

void AheadWriter::write(const Batch& batch) {
  std::string names;
  for (const auto& [name, test] : batch) names.append(name) += '\n';
  const bool areListed = list_.writeAll(names);
  for (const auto& [name, test] : batch) {
    Descriptor file(areListed ? openat(folder_.get(), name.c_str(),
                                       O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                              : -1);
    const bool isOurs = file.get() >= 0;
    if (isOurs && file.writeAll(formatTest(test)) && close(file.release()) == 0) continue;
    if (isOurs) unlinkat(folder_.get(), name.c_str(), 0);
    failed_.push_back(name);
  }
}

} // namespace breakpath::suite
