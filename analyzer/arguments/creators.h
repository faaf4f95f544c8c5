// The library's own functions that make, prepare and destroy an object.
#pragma once

#include "frontend/api/api.h"

namespace breakpath::analyzer {

struct Creator {
  enum Way : uint8_t {
    Constructs,
    ReturnsPointer,
    ReturnsUniquePointer,
    ReturnsValue,
    /// Through its `parameter`, which is the object's address or that of a pointer.
    Initializes,
    StoresPointer,
  };
  const frontend::api::Function* function = nullptr;
  Way way = Constructs;
  size_t parameter = 0;
  /// Else it may only look the object up in another.
  bool isNamedSo = false;
};

/// What tells objects of one kind: their record, or for a handle that is a `void *`, its type's
/// name.
std::string kindOf(const frontend::api::Type& pointerOrRecord);

/// The best first. `wish` has words for the object that is wanted, such as "array".
std::vector<Creator> creatorsOf(const std::string& kind, const frontend::api::Api& api,
                                const std::string& wish);
/// Whether `function` is to be given a blank object as its first argument.
bool isInitializer(const frontend::api::Function& function, const frontend::api::Api& api);
/// Those that give the object a callback that `needs` call and `has` has not set, the simplest
/// first.
std::vector<const frontend::api::Function*> settersOf(const std::string& kind,
                                                      const frontend::api::Api& api,
                                                      const frontend::api::Effects& needs,
                                                      const frontend::api::Effects& has);
/// Null unless `function` makes a new object, and the library has one function to destroy it.
const frontend::api::Function* destroyerOfResult(const frontend::api::Function& function,
                                                 const frontend::api::Api& api);
/// The function without arguments that sets up the globals which `function` reads, or null.
const frontend::api::Function* setupFor(const frontend::api::Function& function,
                                        const frontend::api::Api& api);

} // namespace breakpath::analyzer
