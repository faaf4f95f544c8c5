#pragma once

#include "interp/native/native_context.h"

namespace breakpath::interp {

void runNatively(NativeContext& context);

} // namespace breakpath::interp
