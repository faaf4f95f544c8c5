#include "juliet-tests/pool.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <list>
#include <system_error>
#include <vector>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace breakpath::juliet {
namespace {

using Clock = Cancellation::Clock;

[[noreturn]] void serve(const Tasks& tasks, size_t task, int pipe, pid_t parent) {
  // A group of its own holds the compilers too, and keeps Ctrl-C from passing for a crash.
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, SIG_DFL);
  try {
    const std::string answer = tasks.work(task);
    std::FILE* stream = fdopen(pipe, "w");
    std::fwrite(answer.data(), 1, answer.size(), stream);
    _exit(std::fclose(stream) == 0 ? 0 : 1);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    _exit(1);
  }
}

class Child {
public:
  Child(const Tasks& tasks, size_t task) : task_(task) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      throw std::system_error(errno, std::system_category(), "pipe");
    const pid_t parent = getpid();
    std::fflush(nullptr);
    pid_ = fork();
    if (pid_ == 0) serve(tasks, task, ends[1], parent);
    const int error = errno;
    close(ends[1]);
    pipe_ = ends[0];
    if (pid_ < 0) {
      close(pipe_);
      throw std::system_error(error, std::system_category(), "fork");
    }
    setpgid(pid_, pid_);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (pid_ > 0) collect(true);
    close(pipe_);
  }

  size_t task() const { return task_; }
  int pipe() const { return pipe_; }
  std::chrono::duration<double> age() const { return Clock::now() - start_; }

  /// False at the end.
  bool readSome() {
    std::array<char, 4096> block;
    const ssize_t count = TEMP_FAILURE_RETRY(read(pipe_, block.data(), block.size()));
    if (count > 0) answer_.append(block.data(), count);
    return count > 0;
  }

  TaskEnd collect(bool isOverdue) {
    // Until it is collected, its number names its group and no one else's.
    siginfo_t ignored{};
    if (!isOverdue) TEMP_FAILURE_RETRY(waitid(P_PID, pid_, &ignored, WEXITED | WNOWAIT));
    kill(-pid_, SIGKILL);
    int status = 0;
    rusage usage{};
    TEMP_FAILURE_RETRY(wait4(pid_, &status, 0, &usage));
    pid_ = 0;
    TaskEnd end{std::move(answer_)};
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
      end.cpuMilliseconds += time.tv_sec * 1000 + time.tv_usec / 1000;
    if (isOverdue)
      end.failure = fmt::format("did not end in {:.0f} s", age().count());
    else if (WIFSIGNALED(status))
      end.failure = fmt::format("was ended by {}", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) != 0)
      end.failure = fmt::format("exited with status {}", WEXITSTATUS(status));
    return end;
  }

private:
  size_t task_;
  pid_t pid_ = 0;
  int pipe_ = -1;
  Clock::time_point start_ = Clock::now();
  std::string answer_;
};

} // namespace

void runForked(const Tasks& tasks, const Cancellation& cancellation) {
  std::list<Child> children;
  for (size_t next = 0; !cancellation.interrupted() && (next < tasks.count || !children.empty());) {
    while (next < tasks.count && children.size() < tasks.atOnce)
      children.emplace_back(tasks, next++);
    std::vector<pollfd> pipes;
    pipes.reserve(children.size());
    for (const Child& child : children) pipes.push_back({child.pipe(), POLLIN, 0});
    if (poll(pipes.data(), pipes.size(), 250) < 0 || cancellation.interrupted()) continue;
    auto child = children.begin();
    for (const pollfd& pipe : pipes) {
      const bool isOverdue = pipe.revents == 0 && child->age() > tasks.patience;
      if (isOverdue || (pipe.revents != 0 && !child->readSome())) {
        tasks.ended(child->task(), child->collect(isOverdue));
        child = children.erase(child);
      } else {
        ++child;
      }
    }
  }
}

} // namespace breakpath::juliet
