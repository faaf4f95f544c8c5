#pragma once

#include <string>
#include <vector>

namespace breakpath::testing {

/// A launcher that starts its arguments as the process `$run`, does `script` in bash, and exits as
/// the run does. The script can ask for the `children` of a process, and whether `programIs` in a
/// state of /proc, such as R or S.
inline std::vector<std::string> watcher(const std::string& script) {
  // The program is a child of lldb-server, which is a child of the run.
  const std::string start = R"("$@" & run=$!
    children() { cat /proc/$1/task/*/children 2>/dev/null; }
    programIs() {
      for child in $(children $run); do
        for each in $(children $child); do grep -qs "(program) $1" /proc/$each/stat && return; done
      done
      false
    }
  )";
  return {"bash", "-c", start + script + "\nwait $run", "bash"};
}

} // namespace breakpath::testing
