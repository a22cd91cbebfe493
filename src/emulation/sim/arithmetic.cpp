// The vector unit's arithmetic and casts, with the 910B's documented special values.
#include <algorithm>
#include <cmath>
#include <limits>

#include "emulation/sim/core.h"
#include "emulation/sim/lanes.h"
#include "emulation/sim/violation.h"
#include "math/format.h"

namespace logaddexp::sim {
namespace {

// The float furthest from `exact` within the error, on the side that `ulps` and `absolute` give.
// Positive `ulps` are away from 0, and negative ones stop there.
float with_error(double exact, double ulps, double absolute = 0) {
  if (ulps == 0 && absolute == 0) return static_cast<float>(exact);
  if (!std::isfinite(static_cast<float>(exact))) return static_cast<float>(exact);
  const double ulp = exact == 0 ? 0 : std::ldexp(1, std::max(std::ilogb(exact), -126) - 23);
  const double moved = std::copysign(std::max(std::abs(exact) + ulps * ulp, 0.0), exact);
  const double limit = std::abs(absolute) > std::abs(moved - exact) ? exact + absolute : moved;
  const auto result = static_cast<float>(limit);
  const bool too_far = std::abs(result - exact) > std::abs(limit - exact);
  return too_far ? std::nextafter(result, static_cast<float>(exact)) : result;
}

// NaN wins, and +0 is above -0.
float maximum(float a, float b) {
  return std::isnan(a) || a > b || (a == b && !std::signbit(a)) ? a : b;
}
float minimum(float a, float b) { return -maximum(-a, -b); }

// One loop for each instruction, so that the compiler can vectorise it. Products that are added
// round twice.
void run_lanes(Op op, std::byte* to, const std::byte* as, const std::byte* bs, float scalar,
               int64_t count, const Inaccuracy& error) {
  const auto each = [&](const auto& lane) {
    for (int64_t i = 0; i < count; ++i) {
      put<float>(to, i, lane(element<float>(as, i), element<float>(bs, i), element<float>(to, i)));
    }
  };
  switch (op) {
    // clang-format off
    case Op::Add: return each([](float a, float b, float) { return a + b; });
    case Op::Sub: return each([](float a, float b, float) { return a - b; });
    case Op::Mul: return each([](float a, float b, float) { return a * b; });
    case Op::Div: return each([&](double a, float b, float) { return with_error(a / b, error.div_ulps); });
    case Op::Max: return each([](float a, float b, float) { return maximum(a, b); });
    case Op::Min: return each([](float a, float b, float) { return minimum(a, b); });
    case Op::MulAddDst: return each([](float a, float b, float old) { return a * b + old; });
    case Op::Axpy: return each([=](float a, float, float old) { return a * scalar + old; });
    case Op::Adds: return each([=](float a, float, float) { return a + scalar; });
    case Op::Muls: return each([=](float a, float, float) { return a * scalar; });
    case Op::Maxs: return each([=](float a, float, float) { return maximum(a, scalar); });
    case Op::Mins: return each([=](float a, float, float) { return minimum(a, scalar); });
    case Op::Abs: return each([](float a, float, float) { return std::abs(a); });
    case Op::Exp: return each([&](double a, float, float) { return with_error(std::exp(a), error.exp_ulps); });
    case Op::Ln: return each([&](double a, float, float) { return with_error(std::log(a), error.ln_ulps, error.ln_absolute); });
    default: return each([=](float, float, float) { return scalar; });
      // clang-format on
  }
}

bool is_legal_cast(Type to, Type from, Rounding rounding) {
  const bool is_none = rounding == Rounding::CAST_NONE;
  if (from == Type::half || from == Type::bfloat16 || from == Type::int16)
    return to == Type::float32 && is_none;
  if (from == Type::int32) return to == Type::float32 && rounding != Rounding::CAST_FLOOR;
  if (from != Type::float32 || to == Type::uint16 || to == Type::uint32) return false;
  return to == Type::half || !is_none;
}

float to_integral(float value, Rounding rounding) {
  return (rounding == Rounding::CAST_FLOOR ? std::floor(value) : std::nearbyint(value)) + 0.0F;
}

void cast_lane(std::byte* to, Type to_type, const std::byte* from, Type from_type,
               Rounding rounding, int64_t i) {
  if (from_type == Type::half) return put(to, i, math::widen(element<float16>(from, i)));
  if (from_type == Type::bfloat16) return put(to, i, math::widen(element<bfloat16>(from, i)));
  if (from_type == Type::int16) return put(to, i, static_cast<float>(element<int16_t>(from, i)));
  if (from_type == Type::int32) return put(to, i, static_cast<float>(element<int32_t>(from, i)));
  const auto value = element<float>(from, i);
  if (to_type == Type::half) return put(to, i, math::demote<float16>(value));
  if (to_type == Type::bfloat16) return put(to, i, math::nearest_bfloat16(value));
  if (to_type == Type::float32) return put(to, i, to_integral(value, rounding));
  const double integral = std::isnan(value) ? 0 : to_integral(value, rounding);
  if (to_type == Type::int16) {
    return put(to, i, static_cast<int16_t>(std::clamp<double>(integral, INT16_MIN, INT16_MAX)));
  }
  put(to, i, static_cast<int32_t>(std::clamp<double>(integral, INT32_MIN, INT32_MAX)));
}

}  // namespace

void compute(Op op, const Local& to, const Local* a, const Local* b, float scalar, int64_t count) {
  Core& core = this_core();
  const uint64_t repeats = repeats_for(op, count);
  const uint64_t bytes = count * sizeof(float);
  const Span out = core.span_of(op, to);
  const Span first = a != nullptr ? core.span_of(op, *a) : out;
  const Span second = b != nullptr ? core.span_of(op, *b) : out;
  check_overlap(op, out, first, bytes);
  check_overlap(op, out, second, bytes);
  const Stamp now =
      core.pipes.issue(Pipe::V, op, repeats,
                       (b != nullptr && reads_collide(first, second)) ||
                           write_collides(out, first, bytes) || write_collides(out, second, bytes));
  const std::byte* const as = a != nullptr ? core.local.read(now, first, 0, bytes) : nullptr;
  const std::byte* const bs = b != nullptr ? core.local.read(now, second, 0, bytes) : nullptr;
  if (op == Op::MulAddDst) core.local.read(now, out, 0, bytes);
  std::byte* const results = core.local.write(now, out, 0, bytes, true);
  run_lanes(op, results, as != nullptr ? as : results, bs != nullptr ? bs : results, scalar, count,
            core.launch.inaccuracy);
}

void maxs(const Local& to, const Local& from, int16_t scalar, int64_t count) {
  Core& core = this_core();
  const uint64_t bytes = count * sizeof scalar;
  const Stamp now =
      core.pipes.issue(Pipe::V, Op::Maxs, repeats_for(Op::Maxs, count, sizeof scalar));
  const Span out = core.span_of(Op::Maxs, to);
  const Span in = core.span_of(Op::Maxs, from);
  check_overlap(Op::Maxs, out, in, bytes);
  const std::byte* const values = core.local.read(now, in, 0, bytes);
  std::byte* const results = core.local.write(now, out, 0, bytes, true);
  for (int64_t i = 0; i < count; ++i)
    put(results, i, std::max(element<int16_t>(values, i), scalar));
}

void cast(const Local& to, Type to_type, const Local& from, Type from_type, Rounding rounding,
          int64_t count) {
  Core& core = this_core();
  if (!is_legal_cast(to_type, from_type, rounding)) {
    violate("Cast", "this pair of types does not take this rounding mode");
  }
  if (size_of(to_type) == 2 && rounding == Rounding::CAST_FLOOR) {
    violate("Cast", "narrowing is simulated only to nearest");
  }
  const Stamp now = core.pipes.issue(Pipe::V, Op::Cast, repeats_for(Op::Cast, count));
  const Span out = core.span_of(Op::Cast, to);
  const Span in = core.span_of(Op::Cast, from);
  const bool in_place = out.address == in.address && size_of(to_type) == size_of(from_type);
  const std::byte* const values = core.local.read(now, in, 0, count * size_of(from_type));
  std::byte* const results = core.local.write(now, out, 0, count * size_of(to_type), in_place);
  for (int64_t i = 0; i < count; ++i) cast_lane(results, to_type, values, from_type, rounding, i);
}

}  // namespace logaddexp::sim
