#include "debugger/process/python.h"

#include "support/error.h"

#include <Python.h>

namespace breakpath::debugger {

void startBarePython() {
  PyConfig config;
  PyConfig_InitIsolatedConfig(&config);
  config.site_import = 0;
  // Or else it would take its library from whichever Python comes first on PATH.
  PyConfig_SetBytesString(&config, &config.program_name, BREAKPATH_PYTHON);
  const PyStatus status = Py_InitializeFromConfig(&config);
  PyConfig_Clear(&config);
  if (PyStatus_Exception(status))
    throw UserError(std::string("LLDB's Python does not start: ") + status.err_msg,
                    "install the package python3 again");
  // These are Python's ways to refuse an import, and to keep quiet about that.
  PyDict_SetItemString(PyImport_GetModuleDict(), "lldb", Py_None);
  PySys_SetObject("stderr", Py_None);
  PyEval_SaveThread();
}

} // namespace breakpath::debugger

// Python never frees all that it has.
extern "C" const char* __lsan_default_suppressions() { return "leak:libpython"; }
