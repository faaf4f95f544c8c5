#include "support/spawn.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <span>

#include <fcntl.h>
#include <spawn.h>

namespace breakpath {
namespace {

std::vector<char*> pointersTo(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = const_cast<char*>(words[i].c_str());
  return pointers;
}

void startSession(posix_spawnattr_t& attributes) {
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

} // namespace

int spawn(const std::vector<std::string>& words, const SpawnOptions& options) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  int highest = -1;
  for (const auto [ours, theirs] : options.descriptors) {
    if (ours < 0)
      posix_spawn_file_actions_addopen(&actions, theirs, "/dev/null",
                                       theirs == STDIN_FILENO ? O_RDONLY : O_WRONLY, 0);
    else
      posix_spawn_file_actions_adddup2(&actions, ours, theirs);
    highest = std::max(highest, theirs);
  }
  if (!options.directory.empty())
    posix_spawn_file_actions_addchdir_np(&actions, options.directory.c_str());
  if (options.grouping == SpawnOptions::OwnGroup)
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  if (options.grouping == SpawnOptions::OwnSession) {
    startSession(attributes);
    posix_spawn_file_actions_addclosefrom_np(&actions, highest + 1);
  }
  pid_t pid = 0;
  const int error = (options.searchesPath ? posix_spawnp : posix_spawn)(
      &pid, words[0].c_str(), &actions, &attributes, pointersTo(words).data(),
      pointersTo(options.environment).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  errno = error;
  return error == 0 ? pid : 0;
}

std::vector<std::string> environmentWith(std::vector<std::string> variables) {
  const size_t given = variables.size();
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    if (std::ranges::none_of(std::span(variables).first(given),
                             [&](const std::string& own) { return own.starts_with(name); }))
      variables.emplace_back(*entry);
  }
  return variables;
}

} // namespace breakpath
