#include "juliet-tests/reports.h"
#include "juliet-tests/rules.h"
#include "support/size.h"
#include "support/text.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

namespace breakpath::juliet {
namespace {

constexpr const char* legend = ". detected   o oversized-limit   - not real here   M missed   "
                               "F false alarm   I incomplete   E error\n";

/// The worst that there is to say.
char markOf(const Verdicts& verdicts) {
  if (verdicts.hasError()) return 'E';
  if (verdicts.bad == BadVerdict::Missed) return 'M';
  if (verdicts.good == GoodVerdict::FalseAlarm) return 'F';
  if (verdicts.good == GoodVerdict::Incomplete) return 'I';
  return ".o-"[static_cast<size_t>(verdicts.bad)];
}

struct Row {
  Totals totals;
  /// By variant.
  std::map<int, char> marks;
};

class Table {
public:
  explicit Table(const std::vector<Score>& scores) {
    for (const Score& score : scores) {
      const std::string family = forTerminal(score.of.shortFamily());
      Row& row = families_[score.of.cwe][family];
      row.totals.add(score.verdicts);
      row.marks[score.of.variant] = markOf(score.verdicts);
      variants_[score.of.variant].add(score.verdicts);
      cwes_[score.of.cwe].add(score.verdicts);
      const bool isLimitOnly = score.verdicts.bad == BadVerdict::OversizedLimit;
      if (isLimitOnly) oversized_.add(score.verdicts);
      if (score.verdicts.bad == BadVerdict::NotReal) {
        notReal_.add(score.verdicts);
        ++reasons_[fmt::format("CWE-{}: {}", score.of.cwe, whyNotReal(score.of))];
      } else if (!isLimitOnly) {
        real_.add(score.verdicts);
      }
      all_.add(score.verdicts);
      width_ = std::max(width_, family.size());
    }
  }

  std::string byFamily() const {
    std::string text;
    for (const auto& [cwe, rows] : families_) {
      // A variant's number reads downwards.
      text += fmt::format("{:{}}  {}\n", "", heading("").size(),
                          marks([](int variant) { return char('0' + variant / 10 % 10); }));
      text += fmt::format("{}  {}\n", heading(fmt::format("CWE-{}", cwe)),
                          marks([](int variant) { return char('0' + variant % 10); }));
      for (const auto& [family, row] : rows)
        text += fmt::format("{}  {}\n", line(family, row.totals), marks([&row](int variant) {
                              return row.marks.contains(variant) ? row.marks.at(variant) : ' ';
                            }));
      text += '\n';
    }
    return text + legend;
  }

  std::string byVariant() const {
    std::string text = heading("Flow variant") + '\n';
    for (const auto& [variant, totals] : variants_)
      text += line(fmt::format("{:02}", variant), totals) + '\n';
    return text;
  }

  std::string summary() const {
    std::string text = heading("Totals") + '\n';
    for (const auto& [cwe, totals] : cwes_) text += line(fmt::format("CWE-{}", cwe), totals) + '\n';
    text += line("real flaws", real_) + '\n';
    if (oversized_.cases > 0) text += line("oversized-limit", oversized_) + '\n';
    if (notReal_.cases > 0) text += line("not real here", notReal_) + '\n';
    text += line("all", all_) + '\n';
    for (const auto& [reason, count] : reasons_)
      text += fmt::format("Not real here, {} of {}.\n", counted(count, "case"), reason);
    return text;
  }

private:
  static constexpr const char* columns = "{:{}} {:>5} {:>8} {:>6} {:>12} {:>10} {:>6}";

  std::string heading(const std::string& label) const {
    return fmt::format(columns, label, width_, "cases", "detected", "missed", "false alarms",
                       "incomplete", "errors");
  }

  std::string line(const std::string& label, const Totals& totals) const {
    return fmt::format(columns, label, width_, totals.cases, totals.detected, totals.missed,
                       totals.falseAlarms, totals.incomplete, totals.errors);
  }

  template <typename MarkOf>
  std::string marks(MarkOf markOfVariant) const {
    std::string text;
    for (const auto& [variant, totals] : variants_) text += markOfVariant(variant);
    return text.erase(text.find_last_not_of(' ') + 1);
  }

  std::map<int, std::map<std::string, Row>> families_;
  std::map<int, Totals> variants_;
  std::map<int, Totals> cwes_;
  std::map<std::string, size_t> reasons_;
  Totals real_;
  Totals oversized_;
  Totals notReal_;
  Totals all_;
  size_t width_ = 15;
};

} // namespace

std::string formatTable(const std::vector<Score>& scores) {
  const Table table(scores);
  return table.byFamily() + '\n' + table.byVariant() + '\n' + table.summary();
}

} // namespace breakpath::juliet
