// PyTorch's stable C interface is looked up at run time, so that the build needs no PyTorch.
#pragma once

#include <dlfcn.h>

namespace logaddexp::python::torch {

// False if PyTorch has not been imported, or is too old to have the function.
template <class Function>
bool look_up(const char* name, Function*& function) {
  void* const library = dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD);
  function = library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name));
  return function != nullptr;
}

}  // namespace logaddexp::python::torch
