// The linker hides what only the archives define. Throwing each kind from here exports its type
// information and vtable, so that a program and the library agree on them.
#include "logaddexp/types.h"

namespace logaddexp {
namespace {

template <class Kind>
[[noreturn]] void raise() {
  throw Kind("");
}

[[gnu::used]] constexpr void (*kKinds[])() = {raise<Error>, raise<ArgumentError>, raise<IndexError>,
                                              raise<OverlapError>, raise<DeviceError>};

}  // namespace
}  // namespace logaddexp
