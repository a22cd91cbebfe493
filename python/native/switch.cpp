// What logaddexp.patch() needs for NumPy's own ufuncs. They get our inner loops, and so each stays
// the same object, which pickle, Numba and every __array_ufunc__ rely on.

#include "numpy.h"
// Only after that.
#include <numpy/ufuncobject.h>

#include <array>
#include <atomic>
#include <chrono>
#include <utility>

namespace logaddexp::python {
namespace {

using Clock = std::chrono::steady_clock;

// One type's loop of one of NumPy's ufuncs. A slot is never freed, since a thread may still be in
// its loop when NumPy's is put back.
struct Slot {
  PyUFuncObject* ufunc = nullptr;
  int type = NPY_NOTYPE;
  PyUFuncGenericFunction stock = nullptr;
  PyUFuncGenericFunction target = nullptr;
  void* data = nullptr;  // the target's
  std::atomic<int64_t> calls = 0;
  std::atomic<Clock::rep> ticks = 0;
};

constexpr size_t kSlots = 8;  // two ufuncs of four types
std::array<Slot, kSlots> slots;
std::atomic<bool> is_timed = false;

// NumPy passes the data of the loop that was replaced, so each slot needs a function of its own.
template <size_t kSlot>
void loop(char** operands, const npy_intp* size, const npy_intp* steps, void* /*data*/) noexcept {
  Slot& slot = slots[kSlot];
  if (!is_timed.load(std::memory_order_relaxed))
    return slot.target(operands, size, steps, slot.data);
  const Clock::time_point start = Clock::now();
  slot.target(operands, size, steps, slot.data);
  slot.ticks += (Clock::now() - start).count();
  ++slot.calls;
}

constexpr auto kLoops = []<size_t... kSlot>(std::index_sequence<kSlot...>) {
  return std::array<PyUFuncGenericFunction, kSlots>{loop<kSlot>...};
}
(std::make_index_sequence<kSlots>());

PyUFuncObject* as_ufunc(nb::handle object) {
  if (!PyObject_TypeCheck(object.ptr(), &PyUFunc_Type)) throw nb::type_error("expected a ufunc");
  auto* const ufunc = reinterpret_cast<PyUFuncObject*>(object.ptr());
  if (ufunc->nin != 2 || ufunc->nout != 1) throw nb::type_error("expected a binary ufunc");
  return ufunc;
}

int place_of_loop(const PyUFuncObject& ufunc, int type) {
  for (int i = 0; i < ufunc.ntypes; ++i) {
    const char* const types = ufunc.types + ptrdiff_t{3} * i;
    if (types[0] == type && types[1] == type && types[2] == type) return i;
  }
  throw nb::value_error("the ufunc has no loop for that type");
}

PyUFuncGenericFunction exchange(const Slot& slot, PyUFuncGenericFunction replacement) {
  const int types[] = {slot.type, slot.type, slot.type};
  PyUFuncGenericFunction previous = nullptr;
  if (PyUFunc_ReplaceLoopBySignature(slot.ufunc, replacement, types, &previous) < 0)
    throw nb::value_error("NumPy refused to replace the loop");
  return previous;
}

size_t slot_for(const PyUFuncObject* ufunc, int type) {
  for (size_t i = 0; i < kSlots; ++i) {
    if (slots[i].ufunc == nullptr || (slots[i].ufunc == ufunc && slots[i].type == type)) return i;
  }
  throw nb::value_error("too many loops have been replaced");
}

// Returns the slot. With `ufunc` as its own `source`, the loop is only timed.
size_t replace_loop(nb::handle ufunc, nb::handle source, int type) {
  PyUFuncObject* const theirs = as_ufunc(ufunc);
  const PyUFuncObject& ours = *as_ufunc(source);
  const int place = place_of_loop(ours, type);
  const size_t index = slot_for(theirs, type);
  Slot& slot = slots[index];
  if (slot.stock != nullptr) throw nb::value_error("that loop has been replaced already");
  slot.ufunc = theirs;
  slot.type = type;
  slot.target = ours.functions[place];
  slot.data = ours.data == nullptr ? nullptr : ours.data[place];
  slot.stock = exchange(slot, kLoops[index]);
  return index;
}

void restore_loop(size_t index) {
  Slot& slot = slots.at(index);
  if (slot.stock != nullptr) exchange(slot, std::exchange(slot.stock, nullptr));
}

// The calls and the seconds since this was last asked.
nb::tuple take_loop_time(size_t index) {
  Slot& slot = slots.at(index);
  const std::chrono::duration<double> time = Clock::duration(slot.ticks.exchange(0));
  return nb::make_tuple(slot.calls.exchange(0), time.count());
}

}  // namespace

void bind_switch(nb::module_& module) {
  if (PyUFunc_ImportUFuncAPI() < 0) throw nb::python_error();
  module.def("replace_loop", replace_loop);
  module.def("restore_loop", restore_loop);
  module.def("time_loops", [](bool wanted) { is_timed = wanted; });
  module.def("take_loop_time", take_loop_time,
             nb::sig("def take_loop_time(slot: int, /) -> tuple[int, float]"));
}

}  // namespace logaddexp::python
