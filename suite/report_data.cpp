#include "suite/report_data.h"

#include "debugger/runtime/protocol.h"

#include <fmt/core.h>

// An order is such as "~int*3 rand*1", where the tilde stands for the prefix of SV-COMP.

namespace breakpath::suite {

constexpr std::string_view nondetPrefix = runtime::nondetPrefix;

void ReportData::absorb(ReportData part) {
  if (isMissing || part.isMissing) {
    *this = {.isMissing = true};
    return;
  }
  coverage.absorb(std::move(part.coverage));
  tree.absorb(std::move(part.tree));
  orders.merge(part.orders);
}

void addToOrder(std::string& order, std::string_view function, uint64_t calls) {
  const bool isNondet = function.starts_with(nondetPrefix);
  order += fmt::format("{}{}{}*{}", order.empty() ? "" : " ", isNondet ? "~" : "",
                       function.substr(isNondet ? nondetPrefix.size() : 0), calls);
}

std::vector<NondetCall> ReportData::nondetCallsOf(const std::string& test,
                                                  const debugger::Input& input) const {
  // An old test may lack results, which are zero. So many more are damage.
  constexpr size_t mostMissing = 1 << 16;
  std::vector<NondetCall> nondetCalls;
  std::map<std::string, size_t> taken;
  size_t missing = 0;
  const auto order = orders.find(test);
  for (const std::string_view run :
       fieldsOf(order == orders.end() ? std::string_view() : order->second, ' ')) {
    const auto parts = fieldsOf(run, '*');
    uint64_t calls = 0;
    if (parts.size() != 2 || !readNumber(parts[1], calls)) break;
    std::string function(parts[0]);
    if (function.starts_with('~')) function.replace(0, 1, nondetPrefix);
    const auto results = input.results.find(function);
    for (size_t& next = taken[function]; calls > 0 && missing < mostMissing; --calls, ++next) {
      const bool isThere = results != input.results.end() && next < results->second.size();
      missing += !isThere;
      nondetCalls.push_back({function, isThere ? results->second[next] : 0});
    }
  }
  for (const auto& [function, values] : input.results)
    for (size_t i = taken[function]; i < values.size(); ++i)
      nondetCalls.push_back({function, values[i]});
  return nondetCalls;
}

} // namespace breakpath::suite
