#include "juliet-tests/journal.h"

#include "juliet-tests/outcome_json.h"
#include "support/error.h"

#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>

namespace breakpath::juliet {

namespace fs = std::filesystem;

Journal::Journal(const fs::path& folder) : file_(folder / "journal.jsonl") {
  const std::string useAnother = "name another folder with --out";
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && !fs::exists(file_, error) && !fs::is_empty(folder, error) && !error)
    throw UserError(folder.string() + " is not empty, and is not from `breakpath juliet`",
                    useAnother);
  if (!error)
    descriptor_ = Descriptor(open(file_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (descriptor_.get() < 0)
    throw UserError(fmt::format("cannot write to {}: {}", folder.string(),
                                error ? error.message() : std::strerror(errno)),
                    useAnother);
  load();
  // Forked children do not inherit this kind of lock. Reading the file again would drop it.
  if (lockf(descriptor_.get(), F_TLOCK, 0) != 0 && (errno == EACCES || errno == EAGAIN))
    throw UserError("another run is writing to " + folder.string(),
                    "wait for it, or " + useAnother);
  // The last line may have been cut short.
  if (fs::file_size(file_) > 0) append("\n");
}

void Journal::load() {
  std::ifstream lines(file_);
  for (std::string line; std::getline(lines, line);) {
    try {
      const llvm::json::Object object = suite::parseVersionedObject(line, file_, "journal");
      const suite::Fields fields{object, file_, "journal"};
      entries_[fields.text("name")] = {fields.text("digest"), readOutcome(fields)};
    } catch (const UserError&) {
      // The case of a damaged line is run again.
      continue;
    }
  }
}

const Outcome* Journal::find(const std::string& name, const std::string& digest) const {
  const auto entry = entries_.find(suite::asText(name));
  return entry != entries_.end() && entry->second.first == digest ? &entry->second.second : nullptr;
}

void Journal::add(const std::string& name, const std::string& digest, const Outcome& outcome) {
  append(suite::formatVersionedObject(0, [&](llvm::json::OStream& json) {
    json.attribute("name", suite::asText(name));
    json.attribute("digest", digest);
    writeOutcome(json, outcome);
  }));
}

void Journal::append(const std::string& text) const {
  if (!descriptor_.writeAll(text))
    throw UserError(fmt::format("cannot write {}: {}", file_.string(), std::strerror(errno)),
                    "mend that, and run the same command to go on");
}

} // namespace breakpath::juliet
