// What the scripts in page/ are given, as JSON. Every string in it is printable.
#pragma once

#include "report/loaded_suite.h"

namespace breakpath::report {

struct PageData {
  std::string report;
  /// It can be large, so the page reads it only when it is shown.
  std::string tree;
};

PageData pageDataOf(const LoadedSuite& loaded);

} // namespace breakpath::report
