// Shares one core between the exploration and what helps it. Effort follows new coverage.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace breakpath::analyzer {

/// Times are in seconds.
struct ScheduleWeights {
  /// The share of all but the exploration. The least is low enough not to slow a run that finishes.
  double leastShare = 0.06;
  double mostShare = 0.92;
  /// While the exploration is far from its end, and the others still find something new.
  double hopefulShare = 0.85;
  /// While the exploration itself is the first to take branches, and is not so many behind.
  double sharedShare = 0.7, hopelessLead = 150;
  /// With a lead of so many branches, the others get half.
  double evenLead = 6;
  /// What the others must have been due before they start, as starting costs about that much.
  double startUp = 0.15;

  double running = 4, sifting = 1, solving = 1.5, fuzzing = 6;
  /// For whoever has news.
  double reward = 3;
  /// News lasts so long, and this share of the finder's time so far.
  double newsLasts = 0.5, newsShare = 0.25;
};

class Scheduler {
public:
  /// Running inputs with every check, asking the solver along them, and fuzzing help the
  /// exploration. Sifting is running those of the fuzzer's inputs that took no new edge.
  enum Activity : uint8_t { Exploring, Running, Sifting, Solving, Fuzzing };
  static constexpr size_t activityCount = 5;

  /// How far the exploration seems from its end.
  struct Outlook {
    bool isFar = false;
    /// Branches that the others have taken, and it has not.
    uint64_t lead = 0;
  };

  explicit Scheduler(const ScheduleWeights& weights = {})
      : weights_(weights), credit_(-weights.startUp) {}

  void setOutlook(const Outlook& outlook) { outlook_ = outlook; }
  void charge(Activity activity, double seconds);
  /// Its input was the first to take a branch.
  void reward(Activity activity) { accounts_[activity].lastNews = accounts_[activity].spent; }
  /// The others have reached a new state of the program, or are not under way yet.
  void keepHope() { lastHope_ = othersSpent_; }

  /// A turn that may take many `seconds` cannot be cut short, so the others get their share before
  /// it.
  bool isExplorationDue(double seconds = 0) const {
    return credit_ + seconds * share() / (1 - share()) <= 0;
  }
  /// And the other way round: before such a turn of the others, the exploration gets its share.
  bool mayOthersTake(double seconds) const {
    return spentOn(Exploring) >= seconds * (1 - weights_.hopefulShare);
  }
  /// Compiling for the fuzzer is no reason to fuzz less afterwards, or to lose hope.
  void forgive(Activity activity) {
    accounts_[activity].pass = pass_;
    reward(activity);
    keepHope();
  }
  /// Which of the others goes next, of those that have work. Exploring if none has.
  Activity select(const std::array<bool, activityCount>& hasWork);

  double spentOn(Activity activity) const { return accounts_[activity].spent; }

private:
  struct Account {
    double spent = 0;
    /// Time by weight. The least goes next.
    double pass = 0;
    std::optional<double> lastNews;
  };

  bool hasNews(Activity activity) const;
  double share() const;

  ScheduleWeights weights_;
  Outlook outlook_;
  std::array<Account, activityCount> accounts_;
  /// What the others may spend before the exploration goes on.
  double credit_;
  double othersSpent_ = 0, lastHope_ = 0;
  double pass_ = 0;
};

} // namespace breakpath::analyzer
