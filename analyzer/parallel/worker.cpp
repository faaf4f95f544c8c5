#include "analyzer/parallel/worker.h"

#include "analyzer/searchers/phased.h"
#include "analyzer/suite_builder.h"
#include "support/error.h"

namespace breakpath::analyzer {
namespace {

using Clock = Cancellation::Clock;
using namespace std::chrono_literals;

/// A signal handler has no other way to reach it.
Cancellation* interruptible = nullptr;

class Worker {
public:
  Worker(SuiteBuilder& builder, suite::Suite& found, const Line& line)
      : builder_(builder), executor_(builder.executor()), found_(found), line_(line) {}

  void run() {
    builder_.runSeeds();
    while (!stops_) {
      if (executor_.waiting() == 0) {
        listen();
        // Sooner, a report could cross with work that is on its way, and pass for its end.
        if (stops_ && (!found_.tests.empty() || !found_.progress.replayed.empty())) report({});
        continue;
      }
      std::optional<std::string> limit = builder_.explore([this] { return shouldReport(); });
      stops_ |= limit.has_value();
      report(std::move(limit));
    }
  }

private:
  void listen() {
    std::optional<Message> message = line_.receive();
    stops_ = !message || message->kind == Message::Stop;
    if (stops_) return;
    isAsked_ = message->kind == Message::Share;
    builder_.learn(std::move(message->found.answers));
    if (message->kind == Message::Work) builder_.add(std::move(message->subtrees));
  }

  bool canShare() const { return isAsked_ && !stops_ && executor_.waiting() > 1; }

  bool shouldReport() {
    const Clock::time_point now = Clock::now();
    if (now >= nextListen_) {
      while (!stops_ && line_.hasNews()) listen();
      nextListen_ = now + 500us;
    }
    return stops_ || canShare() || now >= nextReport_ || !found_.results.bugs.empty();
  }

  void report(std::optional<std::string> limit) {
    const Clock::time_point start = Clock::now();
    Message message{Message::Report};
    if (canShare()) {
      message.subtrees = executor_.giveAway();
      isAsked_ = false;
    }
    std::vector<suite::Subtree> open = executor_.open();
    // With only the audits of --verify left, a report would pass for that of an idle worker.
    if (open.empty() && executor_.waiting() > 0 && message.subtrees.empty() && !stops_) return;
    if (stops_ && executor_.waiting() > 0) builder_.describeUnfinished();
    message.found = std::exchange(found_, {});
    message.found.progress.open = std::move(open);
    message.found.progress.stoppedBecause = std::move(limit);
    line_.send(message);
    // A report lists all open paths, so a wide search reports less often.
    nextReport_ = Clock::now() + std::max<Clock::duration>(100ms, 20 * (Clock::now() - start));
  }

  SuiteBuilder& builder_;
  Executor& executor_;
  suite::Suite& found_;
  const Line& line_;
  bool isAsked_ = false;
  bool stops_ = false;
  Clock::time_point nextListen_;
  Clock::time_point nextReport_;
};

} // namespace

void work(const Exploration& exploration, const suite::Range& range, const Line& line) {
  interruptible = &exploration.cancellation;
  std::signal(interruptSignal, [](int) { interruptible->interrupt(); });
  try {
    suite::Suite found;
    PhasedSearcher searcher;
    SuiteBuilder builder(exploration, range, searcher, found);
    Worker(builder, found, line).run();
    builder.executor().leak();
  } catch (const Cancelled&) {
    line.send({.kind = Message::Stop, .cause = whyNotStarted(exploration)});
  } catch (const UserError& error) {
    line.send({.kind = Message::Failure, .cause = error.what(), .remedy = error.remedy()});
  } catch (const std::exception& error) {
    line.send({.kind = Message::Failure, .cause = error.what()});
  }
}

} // namespace breakpath::analyzer
