// Letting go of the GIL and taking it, in a way that survives the interpreter's exit.
//
// Before 3.14, Python ends a daemon thread that asks for the GIL during its exit by unwinding the
// thread's stack. That aborts the process at the first noexcept frame, and would drop references
// without the GIL. So such a thread waits here until the process ends, as it does in later Pythons.
#pragma once

#include <Python.h>
#include <unistd.h>

#include <exception>

namespace logaddexp::python {

// For a call that may ask for the GIL, as any Python code does.
template <class Call>
auto unless_python_exits(const Call& call) {
  try {
    return call();
  } catch (const std::exception&) {
    throw;
  } catch (...) {
    for (;;) pause();
  }
}

class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    unless_python_exits([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

class WithGil {
 public:
  WithGil() = default;
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = unless_python_exits(PyGILState_Ensure);
};

}  // namespace logaddexp::python
