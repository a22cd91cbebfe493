#include "cpu/rows/workspace.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "cpu/simd/copy.h"

namespace logaddexp::cpu::rows {
namespace {

// A rectangle of a tensor, and where it starts in the panel. There its columns are consecutive.
struct Piece {
  char* data;
  int64_t row_stride;
  int64_t column_stride;
  int64_t rows;
  int64_t columns;
  int64_t start;
  int64_t panel_row;
};

template <class Visit>
void for_each_piece(size_t operand, const Panel& panel, const Visit& visit) {
  const Batch& batch = panel.batch;
  const core::Loops& along = batch.rows.along;
  const core::Axis& inner = along.axes[0];
  const auto [steps, width] = panel.extents;
  for (int64_t done = 0; done < steps;) {
    const int64_t position = panel.first + done;
    char* const data =
        batch.data[operand] + offset_in(along, operand, position) * batch.rows.bytes[operand];
    const int64_t size =
        along.rank == 1 ? steps : std::min(steps - done, inner.extent - position % inner.extent);
    if (width > 1) {
      visit(Piece{data, inner.stride[operand], batch.axis.stride[operand], size, batch.lanes,
                  done * width, width});
      done += size;
    } else if (along.rank > 1 && size == inner.extent) {  // several whole runs at once
      const core::Axis& outer = along.axes[1];
      const int64_t runs =
          std::min((steps - done) / size, outer.extent - position / size % outer.extent);
      visit(Piece{data, outer.stride[operand], inner.stride[operand], runs, size, done, size});
      done += runs * size;
    } else {
      visit(Piece{data, 0, inner.stride[operand], 1, size, done, size});
      done += size;
    }
  }
}

// Calls visit(element of the tensor, index in the panel).
template <class T, class Visit>
void for_each_element(const Piece piece, const Visit& visit) {
  for (int64_t row = 0; row < piece.rows; ++row) {
    T* const first = reinterpret_cast<T*>(piece.data) + row * piece.row_stride;
    const int64_t start = piece.start + row * piece.panel_row;
    if (piece.column_stride == 1) {  // so that the compiler vectorises it
      for (int64_t i = 0; i < piece.columns; ++i) visit(first[i], start + i);
      continue;
    }
    for (int64_t i = 0; i < piece.columns; ++i) visit(first[i * piece.column_stride], start + i);
  }
}

size_t type_of(size_t operand, const Panel& panel) {
  return static_cast<size_t>(panel.batch.rows.dtype[operand]);
}

std::atomic<void*> spare_block = nullptr;

}  // namespace

void* Workspace::operator new(size_t size, std::align_val_t alignment) {
  void* const spare = spare_block.exchange(nullptr);
  return spare != nullptr ? spare : ::operator new(size, alignment);
}

void Workspace::operator delete(void* block, std::align_val_t alignment) {
  ::operator delete(spare_block.exchange(block), alignment);
}

void Workspace::load(size_t operand, const Panel& panel, double* to) {
  const auto widen = kernels.widen[type_of(operand, panel)];
  if (panel.batch.lanes < panel.extents.width) std::fill_n(to, panel.extents.size(), 0);
  for_each_piece(operand, panel, [&](const Piece& piece) {
    if (piece.column_stride == 1 && piece.columns >= 8) {
      return widen(piece.data, piece.row_stride, to + piece.start, piece.panel_row, piece.rows,
                   piece.columns);
    }
    if (piece.column_stride == 0 && piece.columns >= 8) {
      for (int64_t row = 0; row < piece.rows; ++row) {
        const double value =
            math::read(piece.data, panel.batch.rows.dtype[operand], row * piece.row_stride);
        std::fill_n(to + piece.start + row * piece.panel_row, piece.columns, value);
      }
      return;
    }
    copy(context.isa, panel.batch.rows.bytes[operand],
         {piece.data, piece.row_stride, piece.column_stride, staging_, piece.columns, 1, piece.rows,
          piece.columns});
    if (piece.columns == piece.panel_row)
      return widen(staging_, 0, to + piece.start, 0, 1, piece.rows * piece.columns);
    widen(staging_, piece.columns, to + piece.start, piece.panel_row, piece.rows, piece.columns);
  });
}

void Workspace::load_terms(const Panel& panel, bool keeps_lows) {
  const core::Rows& rows = panel.batch.rows;
  load(core::kValues, panel, panels[0]);
  if (rows.weights) load(*rows.weights, panel, panels[1]);
  if (rows.addends) {
    load(*rows.addends, panel, panels[1]);
    kernels.add_addends(panels[0], panels[1], panel.extents.size(), keeps_lows);
  }
  if (rows.where) rows.weights ? mask(panel, panels[1], 0) : mask(panel, panels[0], -HUGE_VAL);
  if (rows.weights) kernels.drop(panels[0], panels[1], panel.extents.size());
}

void Workspace::mask(const Panel& panel, double* elements, double nothing) {
  for_each_piece(panel.batch.rows.where.value(), panel, [=](const Piece& piece) {
    for_each_element<char>(piece, [=](char is_kept, int64_t i) {
      const uint64_t dropped = uint64_t{is_kept != 0} - 1;  // a branch would be mispredicted
      elements[i] = math::from_bits((math::to_bits(elements[i]) & ~dropped) |
                                    (math::to_bits(nothing) & dropped));
    });
  });
}

void Workspace::scatter(size_t operand, const Panel& panel) const {
  const int64_t bytes = panel.batch.rows.bytes[operand];
  for_each_piece(operand, panel, [&](const Piece& piece) {
    const char* const from = staging_ + piece.start * bytes;
    copy(context.isa, bytes,
         piece.row_stride == 1 && piece.rows > 1
             ? Copy{from, 1, piece.panel_row, piece.data, piece.column_stride, 1, piece.columns,
                    piece.rows}
             : Copy{from, piece.panel_row, 1, piece.data, piece.row_stride, piece.column_stride,
                    piece.rows, piece.columns});
  });
}

void Workspace::store(size_t operand, const Panel& panel, const double* from) {
  const core::Rows& rows = panel.batch.rows;
  if (!rows.is_total[operand]) {
    const auto narrow = kernels.narrow[type_of(operand, panel)];
    const core::Axis& inner = panel.extents.width == 1 ? rows.along.axes[0] : panel.batch.axis;
    if (inner.stride[operand] != 1 || rows.along.rank > 1) {
      narrow(from, staging_, panel.extents.size());
      return scatter(operand, panel);
    }
    return for_each_piece(operand, panel, [&](const Piece& piece) {
      for (int64_t row = 0; row < piece.rows; ++row) {
        narrow(from + piece.start + row * piece.panel_row,
               piece.data + row * piece.row_stride * rows.bytes[operand], piece.columns);
      }
    });
  }
  for_each_piece(operand, panel, [&](const Piece& piece) {
    if (piece.column_stride != 0)
      return for_each_element<double>(piece, [&](double& sum, int64_t i) { sum += from[i]; });
    for (int64_t row = 0; row < piece.rows; ++row) {  // or each addition would wait for memory
      const double* const terms = from + piece.start + row * piece.panel_row;
      reinterpret_cast<double*>(piece.data)[row * piece.row_stride] +=
          std::reduce(terms, terms + piece.columns);
    }
  });
}

double* Workspace::scratch(int64_t size) {
  if (size <= std::ssize(small_scratch_)) return small_scratch_;
  if (size > scratch_size_) {
    scratch_ = std::make_unique_for_overwrite<double[]>(size + 8);
    scratch_size_ = size;
  }
  return scratch_.get() + -reinterpret_cast<uintptr_t>(scratch_.get()) % 64 / sizeof(double);
}

}  // namespace logaddexp::cpu::rows
