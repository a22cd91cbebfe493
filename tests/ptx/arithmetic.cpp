#include "ptx/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "ptx/lanewise.h"

namespace logaddexp::ptx {
namespace {

using Name = std::string_view;

template <class T>
constexpr uint32_t kBits = 8 * sizeof(T);

// Null unless the type is one of those that the function's name says.
template <class Make>
Lanewise for_integer(Type type, Make make) {
  if (type.is_float()) return nullptr;
  if (type.bits == 16) return type.is_signed() ? make(int16_t{}) : make(uint16_t{});
  if (type.bits == 32) return type.is_signed() ? make(int32_t{}) : make(uint32_t{});
  if (type.bits == 64) return type.is_signed() ? make(int64_t{}) : make(uint64_t{});
  return nullptr;
}

template <class Make>
Lanewise for_32_or_64_bits(Type type, Make make) {
  return type.bits == 32 ? make(uint32_t{}) : type.bits == 64 ? make(uint64_t{}) : nullptr;
}

template <class Make>
Lanewise for_real(Type type, Make make) {
  return type.is('f', 32) ? make(float{}) : type.is('f', 64) ? make(double{}) : nullptr;
}

// The low bits of these results depend only on the inputs' low bits, so one serves every type.
Lanewise untyped(Name name) {
  if (name == "mov") return fast_lanewise([](Word a) { return a; });
  if (name == "add") return fast_lanewise([](Word a, Word b) { return a + b; });
  if (name == "sub") return fast_lanewise([](Word a, Word b) { return a - b; });
  if (name == "and") return fast_lanewise([](Word a, Word b) { return a & b; });
  if (name == "or") return fast_lanewise([](Word a, Word b) { return a | b; });
  if (name == "xor") return fast_lanewise([](Word a, Word b) { return a ^ b; });
  if (name == "not") return lanewise([](Word a) { return ~a; });
  if (name == "neg") return lanewise([](Word a) { return -a; });
  if (name != "selp") return nullptr;
  return fast_lanewise([](Word a, Word b, Word choice) { return b ^ ((a ^ b) & -(choice & 1)); });
}

template <class T>
T bit_field(T a, uint8_t position, uint8_t length) {
  Word field = 0;
  for (uint32_t i = 0; i < kBits<T> && length > 0; ++i) {
    const uint32_t from = position + std::min<uint32_t>(i, length - 1);
    if (!std::is_signed_v<T> && (i >= length || from >= kBits<T>)) break;
    field |= (static_cast<Word>(a) >> std::min(from, kBits<T> - 1) & 1) << i;
  }
  return static_cast<T>(field);
}

// Each product has a third input, which is added.
template <class T>
Lanewise on_integers(Name name) {
  using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
  if (name == "lo") return lanewise([](Word a, Word b, Word c) { return a * b + c; });
  if (name == "wide") return lanewise([](T a, T b, Word c) { return Word(a) * Word(b) + c; });
  if (name == "hi") {
    return lanewise([](T a, T b, Word c) { return Word(Wide{a} * b >> kBits<T>) + c; });
  }
  // Inactive lanes hold anything, so no quotient may trap.
  if (name == "div") return lanewise([](T a, T b) { return T(b == 0 ? -1 : Wide{a} / b); });
  if (name == "rem") return lanewise([](T a, T b) { return T(b == 0 ? a : Wide{a} % b); });
  if (name == "abs") return lanewise([](T a) { return a > 0 ? Word(a) : -Word(a); });
  if (name == "min") return lanewise([](T a, T b) { return std::min(a, b); });
  if (name == "max") return lanewise([](T a, T b) { return std::max(a, b); });
  if (name == "shl") {
    return fast_lanewise([](Word a, Word count) {
      const Word low = count & 0xffffffff;
      return a << (low & 63) & -Word{low < 64};
    });
  }
  if (name == "shr") {
    return fast_lanewise([](T a, uint32_t count) {
      const T shifted = a >> std::min(count, kBits<T> - 1);
      return std::is_signed_v<T> || count < kBits<T> ? shifted : T{0};
    });
  }
  if (name == "bfe")
    return lanewise([](T a, uint8_t at, uint8_t n) { return bit_field(a, at, n); });
  return nullptr;
}

template <class T>
Lanewise on_bits(Name name) {
  if (name == "clz") return lanewise([](T a) { return std::countl_zero(a); });
  if (name == "popc") return lanewise([](T a) { return std::popcount(a); });
  if (name == "brev") {
    return lanewise([](T a) {
      T reversed = 0;
      for (uint32_t i = 0; i < kBits<T>; ++i) reversed = reversed << 1 | (a >> i & 1);
      return reversed;
    });
  }
  if (name == "bfi") {
    return lanewise([](T field, T into, uint8_t position, uint8_t length) {
      if (position >= kBits<T>) return into;
      const T mask = (length >= kBits<T> ? ~T{0} : (T{1} << length) - 1) << position;
      return (into & ~mask) | (field << position & mask);
    });
  }
  if (name == "carry") {
    return lanewise(
        [](T a, T b, T carry) { return Word((__uint128_t{a} + b + carry) >> kBits<T>); });
  }
  if (name == "cas") return lanewise([](T old, T a, T b) { return old == a ? b : old; });
  return nullptr;
}

uint32_t permute(uint32_t low, uint32_t high, uint32_t selectors) {
  uint32_t result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    const auto byte = static_cast<uint8_t>((Word{high} << 32 | low) >> 8 * (selectors & 7));
    result |= ((selectors & 8) == 0 ? byte : (byte >> 7) * 0xffU) << 8 * i;
  }
  return result;
}

// The device ignores a NaN, and orders the zeros.
template <class T>
T least(T a, T b) {
  return a < b || std::isnan(b) || (a == b && std::signbit(a)) ? a : b;
}

// The approximations err by as much as the manual allows, in a direction that the input decides.
int direction_for(float a) { return std::popcount(std::bit_cast<uint32_t>(a)) % 2 * 2 - 1; }

float rough_log2(float a) {
  const double exact = std::log2(double{a});
  if (a == 1 || !std::isfinite(exact)) return static_cast<float>(exact);
  return static_cast<float>(exact + direction_for(a) * 0x1.8p-23 * std::max(std::abs(exact), 1.0));
}

float rough_exp2(float a) {
  const float nearest = std::exp2(a);
  if (a == 0 || !std::isnormal(nearest)) return nearest;
  return std::bit_cast<float>(std::bit_cast<int32_t>(nearest) + 2 * direction_for(a));
}

template <class T>
Lanewise on_reals(Name name) {
  if (name == "add") return fast_lanewise([](T a, T b) { return a + b; });
  if (name == "sub") return fast_lanewise([](T a, T b) { return a - b; });
  if (name == "mul") return fast_lanewise([](T a, T b) { return a * b; });
  if (name == "fma") return fast_lanewise([](T a, T b, T c) { return std::fma(a, b, c); });
  if (name == "div") return lanewise([](T a, T b) { return a / b; });
  if (name == "rcp") return lanewise([](T a) { return 1 / a; });
  if (name == "sqrt") return lanewise([](T a) { return std::sqrt(a); });
  if (name == "rsqrt") return lanewise([](T a) { return T(1 / std::sqrt(double{a})); });
  if (name == "lg2") return lanewise([](T a) { return T(rough_log2(a)); });
  if (name == "ex2") return lanewise([](T a) { return T(rough_exp2(a)); });
  if (name == "neg") return fast_lanewise([](T a) { return -a; });
  if (name == "abs") return fast_lanewise([](T a) { return std::abs(a); });
  if (name == "min") return lanewise([](T a, T b) { return least(a, b); });
  if (name == "max") return lanewise([](T a, T b) { return -least(-a, -b); });
  if (name == "copysign") return lanewise([](T sign, T a) { return std::copysign(a, sign); });
  if (name == "sat") return lanewise([](T a) { return a > 0 ? std::min<T>(a, 1) : 0; });
  if (name == "round") return fast_lanewise([](T a) { return std::nearbyint(a); });
  if (name == "ftz") {
    return lanewise([](T a) { return std::abs(a) < std::numeric_limits<T>::min() ? a * 0 : a; });
  }
  if (name == "NaN")
    return lanewise([](T r, T a, T b) { return std::isnan(a) ? a : std::isnan(b) ? b : r; });
  if (name == "finite") return lanewise([](T a) { return std::isfinite(a); });
  if (name == "infinite") return lanewise([](T a) { return std::isinf(a); });
  if (name == "number") return lanewise([](T a) { return !std::isnan(a); });
  if (name == "notanumber") return lanewise([](T a) { return std::isnan(a); });
  if (name == "normal") return lanewise([](T a) { return std::isnormal(a) || a == 0; });
  if (name == "subnormal") return lanewise([](T a) { return std::fpclassify(a) == FP_SUBNORMAL; });
  return nullptr;
}

Lanewise operation(Name name, Type type) {
  if (type.is_float()) return for_real(type, [&]<class T>(T) { return on_reals<T>(name); });
  if (const Lanewise found = untyped(name)) return found;
  const Lanewise found = for_integer(type, [&]<class T>(T) { return on_integers<T>(name); });
  return found ? found : for_32_or_64_bits(type, [&]<class T>(T) { return on_bits<T>(name); });
}

// The third input inverts the result.
template <class T>
Lanewise comparison(Name name) {
  if (name == "lt") return fast_lanewise([](T a, T b, Word invert) { return (a < b) ^ invert; });
  if (name == "eq") return fast_lanewise([](T a, T b, Word invert) { return (a == b) ^ invert; });
  if constexpr (std::is_floating_point_v<T>) {
    if (name == "le") return fast_lanewise([](T a, T b, Word invert) { return (a <= b) ^ invert; });
    if (name == "ne")
      return lanewise([](T a, T b, Word invert) { return (a < b || a > b) ^ invert; });
    return lanewise([](T a, T b, Word invert) { return std::isunordered(a, b) ^ invert; });
  }
  return nullptr;
}

struct Relation {
  Name name;
  Name basis;
  bool is_swapped;
  bool is_inverted;
};

constexpr Relation kIntegerRelations[] = {{"eq", "eq", false, false}, {"ne", "eq", false, true},
                                          {"lt", "lt", false, false}, {"ge", "lt", false, true},
                                          {"gt", "lt", true, false},  {"le", "lt", true, true},
                                          {"lo", "lt", false, false}, {"hs", "lt", false, true},
                                          {"hi", "lt", true, false},  {"ls", "lt", true, true}};

constexpr Relation kRealRelations[] = {
    {"eq", "eq", false, false},   {"neu", "eq", false, true}, {"ne", "ne", false, false},
    {"equ", "ne", false, true},   {"lt", "lt", false, false}, {"geu", "lt", false, true},
    {"gt", "lt", true, false},    {"leu", "lt", true, true},  {"le", "le", false, false},
    {"gtu", "le", false, true},   {"ge", "le", true, false},  {"ltu", "le", true, true},
    {"nan", "nan", false, false}, {"num", "nan", false, true}};

Lanewise extension(Type type) {
  if (type.bits != 8) {
    return for_integer(type, []<class T>(T) { return lanewise([](T a) { return a; }); });
  }
  return type.is_signed() ? lanewise([](int8_t a) { return a; }) : extraction(8);
}

// A 16-bit format with that many bits of fraction.
template <int kFraction>
struct Narrow {
  static constexpr int kBias = (1 << (14 - kFraction)) - 1;
  static constexpr uint32_t kInfinity = 0x7fff >> kFraction << kFraction;

  static double widen(uint16_t bits) {
    const uint32_t size = bits & 0x7fff;
    if (size > kInfinity) return NAN;
    const uint32_t exponent = std::max(size >> kFraction, 1U);
    const double unit = std::bit_cast<double>(Word{1023 + exponent - kBias - kFraction} << 52);
    const double value =
        size == kInfinity ? HUGE_VAL : (size - ((exponent - 1) << kFraction)) * unit;
    return bits == size ? value : -value;
  }

  static uint32_t nearest(double a) {
    if (a != a) return 0x7fff;
    const int exponent = std::clamp(std::ilogb(a), 1 - kBias, kBias + 1);
    const double units = std::nearbyint(std::ldexp(std::abs(a), kFraction - exponent));
    const double size = std::min<double>(units + ((exponent + kBias - 1) << kFraction), kInfinity);
    return static_cast<uint32_t>(size) | (std::signbit(a) ? 0x8000 : 0);
  }
};

Lanewise to_double(Type from) {
  if (from.is('f', 16)) return lanewise([](uint16_t a) { return Narrow<10>::widen(a); });
  if (from.is('h', 16)) return lanewise([](uint16_t a) { return Narrow<7>::widen(a); });
  return from.bits == 64 ? untyped("mov") : fast_lanewise([](float a) { return double{a}; });
}

// An integer is from a whole number, and saturates. For NaN it is the second input.
Lanewise from_double(Type to) {
  if (to.is('f', 16)) return lanewise([](double a) { return Narrow<10>::nearest(a); });
  if (to.is('h', 16)) return lanewise([](double a) { return Narrow<7>::nearest(a); });
  if (to.is('f', 32)) return fast_lanewise([](double a) { return static_cast<float>(a); });
  if (to.is('f', 64)) return untyped("mov");
  return for_integer(to, []<class T>(T) {
    return lanewise([](double a, T for_nan) {
      using Limits = std::numeric_limits<T>;
      if (a != a) return for_nan;
      if (a >= static_cast<double>(Limits::max())) return Limits::max();
      return a <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<T>(a);
    });
  });
}

class Expansion {
 public:
  Expansion(Builder& builder, Opcode& opcode, const Inputs& in)
      : builder_(builder), opcode_(opcode), type_(opcode.type()), in_(in) {}

  // The last instruction that this adds has the result.
  Cost add() {
    const Name name = opcode_.name;
    if (name == "cvt") return convert(type_, opcode_.type(1));
    if (name == "setp") return compare();
    if (name == "mov" || name == "selp") {
      step(untyped(name), {in_[0], in_[1], in_[2]});
      return name == "mov" ? Cost() : words();
    }
    return type_.is_float() ? real() : integer();
  }

 private:
  Operand step(Lanewise lanewise, std::initializer_list<Operand> in, int rounding = FE_TONEAREST) {
    if (lanewise == nullptr) opcode_.refuse();
    const Operand result = builder_.compute(lanewise, in);
    builder_.last().rounding = rounding;
    return result;
  }

  Operand step(Name name, std::initializer_list<Operand> in) {
    return step(operation(name, type_), in);
  }

  Cost words(int each = 1) const {
    return {kInteger, static_cast<uint8_t>(type_.bits == 64 ? 2 * each : each)};
  }

  static Unit unit_of(Type type) { return type.bits == 64 ? kFloat64 : kFloat32; }

  static int rounding_named(Name name) {
    if (name.starts_with("rz")) return FE_TOWARDZERO;
    return name.starts_with("rm") ? FE_DOWNWARD : name.starts_with("rp") ? FE_UPWARD : FE_TONEAREST;
  }

  bool flush_inputs(Type type) {
    if (!opcode_.take("ftz")) return false;
    for (size_t i = 0; i < 3 && type.is_float() && type.bits >= 32; ++i) {
      const bool is_predicate = i == 2 && opcode_.name == "setp";
      if (!is_predicate) in_[i] = step(operation("ftz", type), {in_[i]});
    }
    return true;
  }

  Cost real() {
    Name name = opcode_.name == "mad" ? "fma" : opcode_.name;
    if (name == "testp") {
      name =
          opcode_.take_any({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    }
    const bool is_approximate = !opcode_.take_any({"approx", "full"}).empty();
    const bool flushes = flush_inputs(type_);
    const int rounding = rounding_named(opcode_.take_any({"rn", "rz", "rm", "rp"}));
    Operand result = step(operation(name, type_), {in_[0], in_[1], in_[2]}, rounding);
    if (opcode_.take("NaN")) result = step("NaN", {result, in_[0], in_[1]});
    if (flushes) result = step("ftz", {result});
    if (opcode_.take("sat")) result = step("sat", {result});

    const bool is_double = type_.bits == 64;
    if (is_approximate && is_double) {  // the unit gives only the high word
      step(untyped("and"), {result, builder_.constant(~Word{0} << 32)});
    }
    // Without `ftz`, subnormal numbers are scaled before and after.
    if (is_approximate) return {kSpecial, 1, static_cast<uint8_t>((name == "div") + 3 * !flushes)};
    if (name == "neg" || name == "abs") return {};  // modifiers of the next instruction
    if (name == "copysign") return {kInteger, 1};
    if (name == "div" || name == "sqrt")
      return is_double ? Cost{kFloat64, 8, 7} : Cost{kFloat32, 6, 4};
    if (name == "rcp") return is_double ? Cost{kFloat64, 5, 6} : Cost{kFloat32, 4, 5};
    if (is_double && (name == "min" || name == "max")) return {kFloat64, 1, 3};
    return {unit_of(type_), 1};
  }

  Cost integer() {
    const Name name = opcode_.name;
    const bool sets_carry = opcode_.take("cc");
    if (sets_carry || opcode_.is_any({"addc", "subc", "madc"})) return add_with_carry(sets_carry);
    if (name == "mul" || name == "mad") return multiply(in_[2]);
    if (name == "shf") return funnel_shift();
    if (name == "bfind") return find_highest_bit();
    if (name == "bmsk" && opcode_.take("clamp")) {
      const Operand ones = step("not", {step("shl", {builder_.constant(~Word{0}), in_[1]})});
      step("shl", {ones, in_[0]});
      return words();
    }
    if (name == "prmt") {
      step(lanewise([](uint32_t a, uint32_t b, uint32_t c) { return permute(a, b, c); }),
           {in_[0], in_[1], in_[2]});
      return words();
    }
    step(name, {in_[0], in_[1], in_[2], in_[3]});
    // A 64-bit quotient is a subroutine.
    if (name == "div" || name == "rem")
      return {kInteger, type_.bits == 64 ? uint8_t{80} : uint8_t{20}};
    if (type_.kind == 'p' || name == "not") return {};  // folded into a neighbour
    if (type_.bits == 64 && (name == "min" || name == "max")) return words(2);
    return words(opcode_.is_any({"clz", "bfe", "bfi"}) ? 2 : 1);
  }

  Cost multiply(Operand addend) {
    const Name half = opcode_.take_any({"lo", "hi", "wide"});
    step(half, {in_[0], in_[1], addend});
    return type_.bits < 64 ? words() : words(half == "hi" ? 4 : 2);
  }

  // As in the hardware, a - b is a + ~b + 1, so the flag is the opposite of a borrow.
  Cost add_with_carry(bool sets_carry) {
    const bool subtracts = opcode_.name.starts_with("sub");
    Operand a = in_[0];
    Operand b = subtracts ? step("not", {in_[1]}) : in_[1];
    if (opcode_.name.starts_with("mad")) {
      multiply({});
      a = builder_.last().out[0];
      b = in_[2];
    }
    const Operand carry = opcode_.name.ends_with('c') ? step("mov", {builder_.carry()})
                                                      : builder_.constant(subtracts ? 1 : 0);
    if (sets_carry) {
      step("carry", {a, b, carry});
      builder_.last().out[0] = builder_.carry();
    }
    step("add", {step("add", {a, b}), carry});
    return words();
  }

  Cost funnel_shift() {
    const bool wraps = opcode_.take_any({"wrap", "clamp"}) == "wrap";
    const Operand count = step(operation(wraps ? "and" : "min", {'u', 32}),
                               {in_[2], builder_.constant(wraps ? 31 : 32)});
    step(opcode_.take_any({"l", "r"}) == "l"
             ? lanewise([](uint32_t a, Word b, Word n) { return (b << 32 | a) << n >> 32; })
             : lanewise([](uint32_t a, Word b, Word n) { return (b << 32 | a) >> n; }),
         {in_[0], in_[1], count});
    return words();
  }

  Cost find_highest_bit() {
    if (type_.is_signed()) opcode_.refuse();
    step(opcode_.take("shiftamt")
             ? lanewise([](int zeros, int top) { return zeros > top ? -1 : zeros; })
             : lanewise([](int zeros, int top) { return top - zeros; }),
         {step("clz", {in_[0]}), builder_.constant(type_.bits - 1)});
    return words();
  }

  template <size_t kCount>
  const Relation& take_relation(const Relation (&relations)[kCount]) {
    for (const Relation& relation : relations) {
      if (opcode_.take(relation.name)) return relation;
    }
    opcode_.refuse();
  }

  Cost compare() {
    flush_inputs(type_);
    const bool is_real = type_.is_float();
    const Relation& relation =
        is_real ? take_relation(kRealRelations) : take_relation(kIntegerRelations);
    const auto make = [&]<class T>(T) { return comparison<T>(relation.basis); };
    const Operand holds = step(is_real ? for_real(type_, make) : for_integer(type_, make),
                               {in_[relation.is_swapped ? 1 : 0], in_[relation.is_swapped ? 0 : 1],
                                builder_.constant(relation.is_inverted ? 1 : 0)});
    const Name logic = opcode_.take_any({"and", "or", "xor"});
    if (!logic.empty()) step(untyped(logic), {holds, in_[2]});
    return is_real ? Cost{unit_of(type_), 1} : words();
  }

  Cost convert(Type to, Type from) {
    if (!to.is_float() && !from.is_float()) {
      const Operand extended = step(extension(from), {in_[0]});
      if (to.bits < 64) step(extension(to), {extended});
      const bool is_free = to.bits <= from.bits || (from.bits == 32 && !from.is_signed());
      return is_free ? Cost() : Cost{kInteger, 1};
    }
    const bool flushes = flush_inputs(from);
    const Name mode = opcode_.take_any({"rn", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi"});
    const int rounding = rounding_named(mode);
    const bool is_to_whole = mode.ends_with('i');
    Operand value;
    if (from.is_float()) {
      if (to.is_float() && to.bits == 16 && rounding != FE_TONEAREST) opcode_.refuse();
      value = step(to_double(from), {in_[0]});
      if (is_to_whole) value = step(on_reals<double>("round"), {value}, rounding);
      const Word for_nan = from.bits == 64 || to.bits == 64 ? Word{1} << (to.bits - 1) : 0;
      value = step(from_double(to), {value, builder_.constant(for_nan)}, rounding);
    } else {
      const Lanewise to_real = for_real(to, [&]<class T>(T) {
        return from.is_signed() ? lanewise([](int64_t a) { return static_cast<T>(a); })
                                : lanewise([](uint64_t a) { return static_cast<T>(a); });
      });
      value = step(to_real, {step(extension(from), {in_[0]})}, rounding);
    }
    if (flushes && to.is('f', 32)) value = step("ftz", {value});
    if (opcode_.take("sat") && to.is_float()) step("sat", {value});
    return {to.is('f', 64) || from.is('f', 64) ? kFloat64 : kFloat32, 1};
  }

  Builder& builder_;
  Opcode& opcode_;
  Type type_;
  Inputs in_;
};

}  // namespace

void add_arithmetic(Builder& builder, Opcode& opcode, Operand result, const Inputs& in) {
  Cost cost = Expansion(builder, opcode, in).add();
  if (opcode.type().is('f', 64) && opcode.name != "selp") {
    for (const Operand input : in) cost.further_integer += builder.is_long_constant(input) ? 2 : 0;
  }
  builder.last().out[0] = result;
  builder.last().cost = cost;
}

Lanewise combination(Name name, Type type) {
  if (name == "exch") return lanewise([](Word /*old*/, Word value) { return value; });
  if (name == "inc")
    return lanewise([](uint32_t old, uint32_t top) { return old >= top ? 0 : old + 1; });
  return operation(name, type);
}

Lanewise extraction(int bits) {
  if (bits == 8) return lanewise([](Word a, Word position) { return a >> position & 0xff; });
  if (bits == 16)
    return fast_lanewise([](Word a, Word position) { return a >> position & 0xffff; });
  return fast_lanewise([](Word a, Word position) { return a >> position & 0xffffffff; });
}

Lanewise concatenation() {
  return fast_lanewise([](Word low, Word high, Word position) {
    return (low & ~(~Word{0} << position)) | high << position;
  });
}

}  // namespace logaddexp::ptx
