#include "analyzer/hybrid/scheduler.h"

#include <algorithm>
#include <cmath>

namespace breakpath::analyzer {

bool Scheduler::hasNews(Activity activity) const {
  const Account& account = accounts_[activity];
  return account.lastNews &&
         account.spent < *account.lastNews * (1 + weights_.newsShare) + weights_.newsLasts;
}

double Scheduler::share() const {
  const auto lead = static_cast<double>(outlook_.lead);
  double share = lead / (lead + weights_.evenLead);
  const double endOfHope = 2 * (lastHope_ + weights_.newsLasts);
  // A lead that has stopped growing must not keep an exploration from finishing.
  if (othersSpent_ >= endOfHope)
    share *= std::pow(endOfHope / othersSpent_, 2);
  else if (outlook_.isFar)
    share = std::max(share, weights_.hopefulShare);
  const bool keepsUp =
      hasNews(Exploring) && othersSpent_ > 2 * weights_.newsLasts && lead < weights_.hopelessLead;
  return std::clamp(share, weights_.leastShare,
                    keepsUp ? weights_.sharedShare : weights_.mostShare);
}

void Scheduler::charge(Activity activity, double seconds) {
  Account& account = accounts_[activity];
  account.spent += seconds;
  if (activity == Exploring) {
    credit_ += seconds * share() / (1 - share());
    return;
  }
  credit_ -= seconds;
  othersSpent_ += seconds;
  const double weight = activity == Running   ? weights_.running
                        : activity == Sifting ? weights_.sifting
                        : activity == Solving ? weights_.solving
                                              : weights_.fuzzing;
  account.pass += seconds / weight / (hasNews(activity) ? weights_.reward : 1);
}

Scheduler::Activity Scheduler::select(const std::array<bool, activityCount>& hasWork) {
  Activity next = Exploring;
  for (const Activity activity : {Running, Sifting, Solving, Fuzzing}) {
    // Time without work is not saved up.
    if (!hasWork[activity])
      accounts_[activity].pass = std::max(accounts_[activity].pass, pass_);
    else if (next == Exploring || accounts_[activity].pass < accounts_[next].pass)
      next = activity;
  }
  if (next == Exploring)
    credit_ = std::min(credit_, 0.0);
  else
    pass_ = accounts_[next].pass;
  return next;
}

} // namespace breakpath::analyzer
