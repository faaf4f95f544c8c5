#include "analyzer/executor/deferral.h"

namespace breakpath::analyzer {
namespace {

/// One more attempt follows these, with the whole time limit. A line starts with the first only
/// once it has been charged. Until then it gets the second, with which most runs never defer.
constexpr std::array<uint32_t, 3> efforts{5, 250, 2000};
/// How much more than retries the other paths get.
constexpr uint64_t othersShare = 3;

/// In the unit of solver::Effort.
uint64_t effortOf(const SearchProgress& progress) {
  return progress.work / 25'000 + progress.forks / 20 + progress.hardQueries + progress.queryCost;
}

} // namespace

unsigned Deferrals::attemptAt(Line line) const {
  if (retry_ && retry_->first == line) return retry_->second;
  return accounts_.contains(line) ? 0 : 1;
}

uint64_t Deferrals::costOf(unsigned attempt) const {
  const auto most = static_cast<uint64_t>(timeLimit_.count());
  return attempt < efforts.size() ? std::min<uint64_t>(efforts[attempt], most) : most;
}

solver::Effort Deferrals::effortAt(const std::function<Line()>& line) const {
  const uint64_t cost = costOf(accounts_.empty() ? 1 : attemptAt(line()));
  return cost < static_cast<uint64_t>(timeLimit_.count()) ? solver::Effort(cost) : std::nullopt;
}

void Deferrals::add(uint64_t path, Line line) {
  const unsigned next = attemptAt(line) + 1;
  accounts_[line].waiting.emplace(next, path);
  lineOf_[path] = {line, next};
}

bool Deferrals::remove(uint64_t path) {
  const auto entry = lineOf_.extract(path);
  if (entry) accounts_[entry.mapped().first].waiting.erase({entry.mapped().second, path});
  return !entry.empty();
}

std::optional<Deferrals::Line> Deferrals::nextLine(const SearchProgress& progress,
                                                   bool othersWait) const {
  if (lineOf_.empty()) return std::nullopt;
  const auto chargeAfter = [&](const auto& entry) {
    const Account& account = entry.second;
    return account.waiting.empty() ? ~uint64_t{0}
                                   : account.charged + costOf(account.waiting.begin()->first);
  };
  const auto& [line, account] = *std::ranges::min_element(accounts_, {}, chargeAfter);
  const uint64_t cost = costOf(account.waiting.begin()->first);
  if (othersWait && (charged_ + cost) * othersShare > effortOf(progress)) return std::nullopt;
  return line;
}

uint64_t Deferrals::costOfNext(const SearchProgress& progress, bool othersWait) const {
  const std::optional<Line> line = nextLine(progress, othersWait);
  return line ? costOf(accounts_.at(*line).waiting.begin()->first) : 0;
}

std::optional<uint64_t> Deferrals::select(const SearchProgress& progress, bool othersWait) {
  retry_.reset();
  const std::optional<Line> line = nextLine(progress, othersWait);
  if (!line) return std::nullopt;
  Account& account = accounts_.at(*line);
  const auto [attempt, path] = *account.waiting.begin();
  account.charged += costOf(attempt);
  charged_ += costOf(attempt);
  retry_ = {*line, attempt};
  return path;
}

} // namespace breakpath::analyzer
