// Keeps what an update has changed, for reports.
#pragma once

#include "analyzer/suite/contents.h"
#include "analyzer/update/update.h"

namespace breakpath::analyzer {

/// An update that changes nothing leaves the old record, so that it makes no diff.
void recordChanges(const Suite& old, const Update& update, Suite& suite);

} // namespace breakpath::analyzer
