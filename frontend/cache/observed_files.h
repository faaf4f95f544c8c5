// All that a parse has learnt from the file system: the contents of what it read, and also where it
// looked in vain. If each question still has the same answer, parsing again gives the same result.
#pragma once

#include "frontend/cache/memo.h"

#include <llvm/Support/VirtualFileSystem.h>

#include <map>
#include <string>

namespace breakpath::frontend {

/// Answers by their questions. A question is a letter for its kind, and an absolute path.
using Observations = std::map<std::string, std::string>;

/// The real file system, with a working directory of its own. `observations` must outlive it.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> observedFileSystem(Observations& observations);

/// Asks each question once, so it does not see edits made while it lives. Safe on several threads.
class PresentFiles {
public:
  bool stillGives(llvm::StringRef question, llvm::StringRef answer);

private:
  Memo<std::string> answers_;
};

} // namespace breakpath::frontend
