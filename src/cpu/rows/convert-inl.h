// Between the element types and doubles.
#if defined(LOGADDEXP_CPU_ROWS_CONVERT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_ROWS_CONVERT_INL_H
#undef LOGADDEXP_CPU_ROWS_CONVERT_INL_H
#else
#define LOGADDEXP_CPU_ROWS_CONVERT_INL_H
#endif

#include "cpu/rows/lanes-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::rows::LOGADDEXP_TARGET {

// Rows that lie apart are hidden from the hardware's prefetcher, so this fetches the next panel's.
template <class T>
HWY_FLATTEN void widen_rows(const void* first, int64_t from_row, double* to, int64_t to_row,
                            int64_t rows, int64_t columns) {
  const T* from = static_cast<const T*>(first);
  const int64_t ahead = (rows == 1 ? columns : rows * from_row) * int64_t{sizeof(T)};
  for (int64_t row = 0; row < rows; ++row, from += from_row, to += to_row) {
    each<Lanes<double>>(columns, [&]<class V>(int64_t i) HWY_ATTR {
      __builtin_prefetch(
          reinterpret_cast<const void*>(reinterpret_cast<intptr_t>(from + i) + ahead));
      store(load<V>(from + i), to + i);
    });
  }
}

// To nearest.
template <class T>
HWY_FLATTEN void narrow(const double* from, void* to, int64_t size) {
  each<Wide>(size, [&]<class V>(int64_t i)
                       HWY_ATTR { store_rounded(load<V>(from + i), static_cast<T*>(to) + i); });
}

}  // namespace logaddexp::cpu::rows::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
