#include "frontend/cache/observed_files.h"

#include "frontend/cache/disk_cache.h"

#include <llvm/Support/FileSystem.h>

#include <algorithm>

namespace breakpath::frontend {
namespace {

namespace vfs = llvm::vfs;

enum Question : char { Type = 't', Contents = 'c', Listing = 'l' };

/// Where a folder really is decides the paths of the files in it.
std::string describe(const std::string& question, const llvm::ErrorOr<vfs::Status>& status) {
  if (!status || !status->isDirectory()) return status ? "file" : "";
  std::error_code ignored;
  return std::filesystem::canonical(question.substr(1), ignored);
}

std::string hashOfListing(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder, ignored))
    names.push_back(file.filename());
  std::ranges::sort(names);
  return hashOfAll(names);
}

std::string presentAnswerTo(const std::string& question) {
  const std::string path = question.substr(1);
  if (question[0] == Contents) return hashOfContents(path);
  if (question[0] == Listing) return hashOfListing(path);
  return describe(question, vfs::getRealFileSystem()->status(path));
}

void note(Observations& observations, const std::string& question, const std::string& answer) {
  // What has changed during the parse gets an answer that no file gives.
  if (const auto [known, isNew] = observations.try_emplace(question, answer);
      known->second != answer)
    known->second = "changed";
}

/// Its hash is that of the very bytes that the parser gets.
class ObservedFile final : public vfs::File {
public:
  ObservedFile(std::unique_ptr<File> file, std::string question, Observations& observations)
      : file_(std::move(file)), question_(std::move(question)), observations_(observations) {}

  llvm::ErrorOr<vfs::Status> status() override { return file_->status(); }
  llvm::ErrorOr<std::string> getName() override { return file_->getName(); }
  std::error_code close() override { return file_->close(); }

  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
  getBuffer(const llvm::Twine& name, int64_t size, bool needsTerminator, bool isVolatile) override {
    auto buffer = file_->getBuffer(name, size, needsTerminator, isVolatile);
    note(observations_, question_, buffer ? hashOf((*buffer)->getBuffer()) : "");
    return buffer;
  }

private:
  std::unique_ptr<File> file_;
  std::string question_;
  Observations& observations_;
};

class ObservedFileSystem final : public vfs::ProxyFileSystem {
public:
  explicit ObservedFileSystem(Observations& observations)
      : ProxyFileSystem(vfs::createPhysicalFileSystem().release()), observations_(observations) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    llvm::ErrorOr<vfs::Status> found = ProxyFileSystem::status(path);
    const std::string question = questionOn(Type, path);
    note(observations_, question, describe(question, found));
    return found;
  }
  bool exists(const llvm::Twine& path) override { return static_cast<bool>(status(path)); }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    const std::string question = questionOn(Type, path);
    note(observations_, question, file ? describe(question, (*file)->status()) : "");
    if (!file) return file;
    return std::make_unique<ObservedFile>(std::move(*file), questionOn(Contents, path),
                                          observations_);
  }

  vfs::directory_iterator dir_begin(const llvm::Twine& path, std::error_code& error) override {
    const std::string question = questionOn(Listing, path);
    note(observations_, question, hashOfListing(question.substr(1)));
    return ProxyFileSystem::dir_begin(path, error);
  }

private:
  std::string questionOn(Question kind, const llvm::Twine& path) const {
    llvm::SmallString<256> absolute;
    path.toVector(absolute);
    llvm::sys::fs::make_absolute(*getCurrentWorkingDirectory(), absolute);
    return static_cast<char>(kind) + absolute.str().str();
  }

  Observations& observations_;
};

} // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> observedFileSystem(Observations& observations) {
  return llvm::makeIntrusiveRefCnt<ObservedFileSystem>(observations);
}

bool PresentFiles::stillGives(llvm::StringRef question, llvm::StringRef answer) {
  const std::string asked = question.str();
  return answer == answers_.get(asked, [&] { return presentAnswerTo(asked); });
}

} // namespace breakpath::frontend
