// Matrix products. With A and B the operands' powers, an entry is the logarithm of one of A B. With
// Q = grad / (A B), the gradients are A (Q B') and B (A' Q), element by element. Whatever that
// leaves uncertain goes term by term, and so do thin products.
#include "cuda/rows/matrices.cuh"
#include "cuda/rows/operations.cuh"
#include "cuda/rows/sums.cuh"
#include "cuda/rows/term_gradients.cuh"
#include "ops/logmatmulexp/formulas-inl.h"

namespace logaddexp::cuda::rows {
namespace {

// What underflows in a sum above this cannot matter to it.
constexpr double kLeastSum = 0x1p-400;

// A deeper dot product would keep a block too long, and gather too many roundings.
constexpr int64_t kDeepest = 1 << 16;

// A float64 entry is not correctly rounded, so its batch must not decide.
bool suits_tiles(const Product& product) {
  const int64_t k = product.axes[Product::kK].extent;
  if (k == 0 || k > kDeepest) return false;
  if (product.has_float64) return product.own_columns >= 16;
  return product.axes[Product::kN].extent >= 4 && product.axes[Product::kM].extent >= 8;
}

// An operand with the shape of a matrix in the product.
struct Elements {
  Elements(const Product& product, size_t place, Product::Index rows, Product::Index columns)
      : data(product.origin[place]),
        dtype(product.dtype[place]),
        operand(place),
        row_stride(product.axes[rows].stride[place]),
        column_stride(product.axes[columns].stride[place]) {}

  LOGADDEXP_INLINE int64_t offset(const Member& member, int64_t i, int64_t j) const {
    const int64_t* const batch = member.place.offset;
    return (operand == Product::kEntries ? batch[Product::kEntries]
            : operand == Product::kGradA ? batch[Product::kGradA]
                                         : batch[Product::kGradB]) +
           i * row_stride + j * column_stride;
  }

  char* data;
  DType dtype;
  size_t operand;
  int64_t row_stride;
  int64_t column_stride;
};

template <size_t kOperand>
LOGADDEXP_INLINE Matrix powers_of(const Factors& factors, const Member& member) {
  return factors.powers[kOperand].from(member.place.offset[kOperand]);
}

// A job for A B.
struct OnEntries {
  LOGADDEXP_INLINE static Matrix x(const Factors& factors, const Member& member) {
    return powers_of<Product::kA>(factors, member);
  }
  LOGADDEXP_INLINE static Matrix y(const Factors& factors, const Member& member) {
    return powers_of<Product::kB>(factors, member);
  }

  LOGADDEXP_INLINE static double shift_of(const Factors& factors, const Member& member, int64_t i,
                                          int64_t j) {
    return factors.shifts[Product::kA][member.place.offset[Product::kA] + i] +
           factors.shifts[Product::kB][member.place.offset[Product::kB] + j];
  }

  LOGADDEXP_INLINE static int64_t number_of(const Factors& factors, const Member& member, int64_t i,
                                            int64_t j) {
    return (member.number * factors.n + i) * factors.m + j;
  }

  Elements entries;
};

struct WriteEntries : OnEntries {
  LOGADDEXP_INLINE void write(const Factors& factors, const Member& member, int64_t i, int64_t j,
                              double total) const {
    const double shift = shift_of(factors, member, i, j);
    const Sum<double> sum{shift, 0, as_split(total), total};
    Outcome<double> entry{shift, shift == -kInfinity};
    if (total > kLeastSum && magnitude(shift) < kInfinity) {
      if (entries.dtype == DType::float64) {
        entry.value = DoubleDouble::bracket(sum, setting).first;
        entry.is_certain = magnitude(entry.value) > least_entry(magnitude(shift) + roundings);
      } else {
        entry = rounded(Rough::bracket(sum, setting), entries.dtype);
      }
    }
    math::write(entries.data, entries.dtype, entries.offset(member, i, j), entry.value);
    if (!entry.is_certain) list.hand_on(number_of(factors, member, i, j));
  }

  Setting setting;
  double roundings;
  Worklist list;
};

// A quotient that cannot be trusted is NaN, which marks the gradients that it goes into.
struct WriteQuotients : OnEntries {
  LOGADDEXP_INLINE void write(const Factors& factors, const Member& member, int64_t i, int64_t j,
                              double total) const {
    const double grad = math::read(entries.data, entries.dtype, entries.offset(member, i, j));
    const bool is_sound = total > kLeastSum &&
                          magnitude(shift_of(factors, member, i, j)) < kInfinity &&
                          magnitude(grad) > kLeastSum && magnitude(grad) < 1 / kLeastSum;
    quotients[number_of(factors, member, i, j)] = grad == 0 ? 0 : is_sound ? grad / total : kNaN;
    if (grad != 0 && !is_sound) *has_marks = 1;
  }

  double* quotients;
  int* has_marks;
};

// Its rows are the lines of the operand, and its columns run along k.
struct WriteGradient {
  LOGADDEXP_INLINE Matrix x(const Factors& factors, const Member& member) const {
    const Matrix own{quotients + member.number * factors.n * factors.m, factors.m, 1};
    return is_of_a ? own : own.transposed();
  }

  LOGADDEXP_INLINE Matrix y(const Factors& factors, const Member& member) const {
    return (is_of_a ? powers_of<Product::kB>(factors, member)
                    : powers_of<Product::kA>(factors, member))
        .transposed();
  }

  LOGADDEXP_INLINE void write(const Factors& factors, const Member& member, int64_t line, int64_t i,
                              double total) const {
    const Matrix powers =
        is_of_a ? powers_of<Product::kA>(factors, member) : powers_of<Product::kB>(factors, member);
    math::write(gradient.data, gradient.dtype, gradient.offset(member, line, i),
                total * powers.at(line, i));
  }

  Elements gradient;
  double* quotients;
  bool is_of_a;
};

// Returns whether it has left marks, on the device.
const int* multiply_gradients(const Product& product, Gpu& gpu) {
  const Factors factors(product, gpu);
  const int64_t batch = product.batches.size;
  auto* const quotients = gpu.allocate<double>(product.across.size);
  int* const has_marks = gpu.allocate_zeros<int>(1);
  multiply(
      WriteQuotients{
          {{product, Product::kEntries, Product::kN, Product::kM}}, quotients, has_marks},
      factors, batch, factors.n, factors.m, factors.k, gpu);
  if (product.has(Product::kGradA))
    multiply(WriteGradient{{product, Product::kGradA, Product::kN, Product::kK}, quotients, true},
             factors, batch, factors.n, factors.k, factors.m, gpu);
  if (product.has(Product::kGradB))
    multiply(WriteGradient{{product, Product::kGradB, Product::kM, Product::kK}, quotients, false},
             factors, batch, factors.m, factors.k, factors.n, gpu);
  return has_marks;
}

// The sum of an entry's powers, over the largest of them. A term a + b is never rounded before it
// is compared with the largest, since a mask such as -1e30 in either would hide the other.
struct EntrySum {
  LOGADDEXP_INLINE double share_of(Split<double> half) const {
    return share<true>(gap_between(half, top), 0.0);
  }

  LOGADDEXP_INLINE friend double gradient_of(const EntrySum& entry, const FetchedTerm& term,
                                             bool /*is_second*/) {
    return times_or_zero(quotient(entry.share_of(half_term(term.value, term.other)), entry.sum),
                         term.grad);
  }

  Split<double> top;  // half of the largest term
  double sum;
};

// For a SumKernel.
struct EntryTerms : TermsOfRows {
  using State = EntrySum;

  LOGADDEXP_INLINE static State zero() { return {{-kInfinity, 0}, 0}; }

  LOGADDEXP_RARE static State add(State a, State b) {
    const Split<double> top = higher(b.top, a.top);
    const bool stays = top.high == a.top.high && top.low == a.top.low;
    const State low = stays ? b : a;
    return {top, mul_add(low.sum, State{top}.share_of(low.top), stays ? a.sum : b.sum)};
  }

  LOGADDEXP_INLINE bool is_wanted(int64_t /*entry*/) const {
    return has_marks == nullptr || *has_marks != 0;
  }
  LOGADDEXP_INLINE static State term(const FetchedTerm& own) {
    return {half_term(own.value, own.other), 1};
  }
  LOGADDEXP_INLINE void write(int64_t entry, const State& sum) const { sums[entry] = sum; }

  EntrySum* sums;
  const int* has_marks;
};

}  // namespace

void run(ops::LogMatMulExp /*op*/, const Product& product, Gpu& gpu) {
  // A few deep entries would all go to one block.
  const bool is_narrow = product.across.size < 1024 && product.along.size > 1024;
  const bool is_tiled = suits_tiles(product) && (product.has_float64 || !is_narrow);
  const auto entries = std::make_unique<core::Rows>(product);
  if (is_tiled) {  // numbered as the tiles do
    entries->data = product.origin;
    entries->along.axes[0] = product.axes[Product::kK];
    core::Loops& across = entries->across;
    across.axes[0] = product.axes[Product::kM];
    across.axes[1] = product.axes[Product::kN];
    std::copy_n(product.batches.axes.begin(), product.batches.rank, across.axes.begin() + 2);
    across.rank = product.batches.rank + 2;
  }
  // In float64, the order of a sum must not depend on the batch either.
  Journey journey(*entries, is_tiled || product.has_float64 || runs_along(product), false, gpu);
  if (is_tiled) {
    const Factors factors(product, gpu);
    const DType type = product.dtype[Product::kEntries];
    const int64_t roundings =
        MultiplyKernel<WriteEntries>::roundings(factors.k) + 5;  // with two powers
    const Setting setting = for_product(
        setting_of(Stage::fine, Base::e, false, type, {factors.k, roundings, 0, 0}), type);
    multiply(WriteEntries{{{product, Product::kEntries, Product::kN, Product::kM}},
                          setting,
                          static_cast<double>(roundings),
                          journey.retries.next_stage()},
             factors, product.batches.size, factors.n, factors.m, factors.k, gpu);
  }
  add_up(journey);
}

void run(ops::LogMatMulExpBackward /*op*/, const Product& product, Gpu& gpu) {
  const auto is_summed = [&](size_t gradient) {
    return product.has(gradient) && product.batches.size > 1 && repeats(product.batches, gradient);
  };
  const bool is_tiled =
      suits_tiles(product) && !is_summed(Product::kGradA) && !is_summed(Product::kGradB) &&
      std::max(product.axes[Product::kN].extent, product.axes[Product::kM].extent) <= kDeepest;
  const int* const has_marks = is_tiled ? multiply_gradients(product, gpu) : nullptr;
  auto* const sums = gpu.allocate<EntrySum>(product.across.size);
  launch_sums(EntryTerms{{Layout(product)}, sums, has_marks}, grid_of(product), gpu);
  write_gradients(product, sums, has_marks, gpu);
}

}  // namespace logaddexp::cuda::rows
