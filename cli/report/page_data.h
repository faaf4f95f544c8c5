// What the scripts in page/ are given, as JSON. Every string in it is printable.
#pragma once

#include "cli/report/dossier.h"

namespace breakpath::cli {

struct PageData {
  std::string report;
  /// It can be large, so the page reads it only when it is shown.
  std::string tree;
};

PageData pageDataOf(const Dossier& dossier);

} // namespace breakpath::cli
