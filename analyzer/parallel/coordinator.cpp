#include "analyzer/parallel/coordinator.h"

#include "analyzer/executor/limits.h"
#include "analyzer/parallel/worker.h"
#include "support/error.h"

#include <algorithm>
#include <list>

namespace breakpath::analyzer {
namespace {

/// Past this many for each worker, it is the work that kills them.
constexpr unsigned mostDeaths = 2;

struct WorkerProcess : ChildProcess {
  using ChildProcess::ChildProcess;

  bool isIdle() const { return held.empty(); }

  Line line{socket()};
  std::vector<suite::Subtree> held;
  /// What the others have solved since it was last given work.
  suite::Answers news;
  bool isAsked = false;
};

class Coordinator {
public:
  Coordinator(const Exploration& exploration, suite::Suite& suite)
      : exploration_(exploration), options_(exploration.options), suite_(suite),
        pool_(suite.progress.open), pathsBefore_(suite.results.statistics.paths) {}

  void run() {
    for (unsigned i = 0; i < options_.jobs; ++i) startWorker();
    while (!workers_.empty()) {
      const uint64_t paths = suite_.results.statistics.paths - pathsBefore_;
      if (auto limit = reachedLimit(options_.limits, exploration_.cancellation, paths))
        stop(std::move(limit));
      if (exploration_.cancellation.interrupted())
        for (const WorkerProcess& worker : workers_) worker.signal(interruptSignal);
      if (auto reason = exploration_.stopFor(suite_.results)) stop(std::move(reason));
      if (waiting() == 0 || exploration_.startsAgain(suite_.results)) stop({});
      if (!isStopping_) distribute();
      awaitReports();
      if (const auto now = Cancellation::Clock::now(); now > nextReach_) {
        suite_.results.reach = suite_.reportData.coverage.reach();
        nextReach_ = now + std::chrono::milliseconds(400);
      }
      exploration_.callbacks.progressed(suite_.results, waiting());
    }
    // A signal to the whole group may have ended the workers before they could be told.
    if (exploration_.cancellation.interrupted())
      stop(reachedLimit(options_.limits, exploration_.cancellation, 0));
    if (pool_.empty()) suite_.progress.stoppedBecause.reset();
  }

private:
  size_t waiting() const {
    size_t count = pool_.size();
    for (const WorkerProcess& worker : workers_) count += worker.held.size();
    return count;
  }

  void startWorker() {
    workers_.emplace_back(ChildProcess::OurGroup, [&](const MessageSocket& coordinator) {
      suite::RunOptions options = options_;
      // What is wrong with the sources is said once.
      if (started_ > 0) options.sources.warn = [](const std::string&) {};
      work({.options = options,
            .target = exploration_.target,
            .earlier = exploration_.earlier,
            .cancellation = exploration_.cancellation,
            .knownInputs = exploration_.knownInputs,
            .worker = started_ % options.jobs},
           suite_.progress.range, Line{coordinator});
    });
    ++started_;
  }

  void stop(std::optional<std::string> reason) {
    if (std::exchange(isStopping_, true)) return;
    suite_.progress.stoppedBecause = std::move(reason);
    for (const WorkerProcess& worker : workers_) worker.line.send({Message::Stop});
  }

  void distribute() {
    size_t idle = std::ranges::count_if(workers_, &WorkerProcess::isIdle);
    for (WorkerProcess& worker : workers_) {
      if (!worker.isIdle() || pool_.empty()) continue;
      const auto share = pool_.begin() + pool_.size() - (pool_.size() + idle - 1) / idle;
      worker.held.assign(share, pool_.end());
      pool_.erase(share, pool_.end());
      worker.line.send({Message::Work, worker.held, {.answers = std::exchange(worker.news, {})}});
      worker.isAsked = false;
      --idle;
    }
    if (idle == 0) return;
    for (WorkerProcess& worker : workers_)
      if (!worker.isIdle() && !std::exchange(worker.isAsked, true))
        worker.line.send({Message::Share});
  }

  void awaitReports() {
    awaitNews(workers_, std::chrono::milliseconds(50));
    const size_t gone = workers_.remove_if(
        [&](WorkerProcess& worker) { return worker.line.hasNews() && !hear(worker); });
    for (size_t i = 0; i < gone && !isStopping_ && !exploration_.cancellation.interrupted(); ++i) {
      options_.warn("a worker died, and its work was handed on");
      if (started_ >= options_.jobs * (1 + mostDeaths))
        stop("workers kept dying");
      else
        startWorker();
    }
  }

  /// False if it is gone.
  bool hear(WorkerProcess& worker) {
    std::optional<Message> message = worker.line.receive();
    if (message && message->kind == Message::Failure)
      throw UserError(message->cause, message->remedy);
    if (message && message->kind == Message::Stop) {
      stop(message->cause);
      return true;
    }
    std::ranges::move(message ? message->subtrees : worker.held, std::back_inserter(pool_));
    if (!message) return false;
    if (!message->subtrees.empty()) worker.isAsked = false;
    suite::Progress& progress = message->found.progress;
    worker.held = std::move(progress.open);
    if (progress.stoppedBecause) stop(progress.stoppedBecause);
    const suite::Answers& answers = message->found.answers;
    for (WorkerProcess& other : workers_)
      if (&other != &worker) other.news.insert(answers.begin(), answers.end());
    std::ranges::for_each(message->found.results.bugs, exploration_.callbacks.found);
    for (const auto& [name, test] : message->found.tests)
      if (!progress.provisionalTests.contains(name)) exploration_.callbacks.tested(name, test);
    suite_.absorb(std::move(message->found));
    return true;
  }

  const Exploration& exploration_;
  const suite::RunOptions& options_;
  suite::Suite& suite_;
  /// The open subtrees that no worker has.
  std::vector<suite::Subtree>& pool_;
  uint64_t pathsBefore_;
  std::list<WorkerProcess> workers_;
  unsigned started_ = 0;
  bool isStopping_ = false;
  Cancellation::Clock::time_point nextReach_;
};

} // namespace

void exploreInWorkers(const Exploration& exploration, suite::Suite& suite) {
  exploration.target.build().awaitProof();
  if (exploration.options.fuzzes) exploration.target.sharedFolder();
  Coordinator(exploration, suite).run();
}

} // namespace breakpath::analyzer
