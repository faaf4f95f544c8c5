#include "juliet-tests/pool.h"

#include "support/child_process.h"

#include <csignal>
#include <cstring>
#include <list>

#include <fmt/core.h>

namespace breakpath::juliet {
namespace {

using Clock = Cancellation::Clock;

struct Child : ChildProcess {
  Child(const Tasks& tasks, size_t task)
      : ChildProcess(OwnGroup,
                     [&](const MessageSocket& parent) {
                       for (const int number : {SIGINT, SIGTERM, SIGHUP})
                         std::signal(number, SIG_DFL);
                       parent.send(tasks.work(task));
                     }),
        task(task) {}

  /// Nothing while it still works, and has time left.
  std::optional<TaskEnd> collect(std::chrono::duration<double> patience) {
    if (!socket().hasNews()) {
      const std::chrono::duration<double> age = Clock::now() - start;
      if (age <= patience) return std::nullopt;
      return TaskEnd{"", fmt::format("did not end in {:.0f} s", age.count()),
                     kill().cpuMilliseconds};
    }
    const std::string answer = socket().receive().value_or("");
    const auto [status, cpuMilliseconds] = wait();
    TaskEnd end{answer, "", cpuMilliseconds};
    if (WIFSIGNALED(status))
      end.failure = fmt::format("was ended by {}", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) != 0)
      end.failure = fmt::format("exited with status {}", WEXITSTATUS(status));
    return end;
  }

  size_t task;
  Clock::time_point start = Clock::now();
};

} // namespace

void runForked(const Tasks& tasks, const Cancellation& cancellation) {
  std::list<Child> children;
  for (size_t next = 0; !cancellation.interrupted() && (next < tasks.count || !children.empty());) {
    while (next < tasks.count && children.size() < tasks.atOnce)
      children.emplace_back(tasks, next++);
    awaitNews(children, std::chrono::milliseconds(250));
    if (cancellation.interrupted()) return;
    children.remove_if([&](Child& child) {
      const std::optional<TaskEnd> end = child.collect(tasks.patience);
      if (end) tasks.ended(child.task, *end);
      return end.has_value();
    });
  }
}

} // namespace breakpath::juliet
