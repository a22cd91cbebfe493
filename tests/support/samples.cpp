#include "support/samples.h"

#include <cmath>
#include <iterator>
#include <limits>

namespace samples {
namespace {

const double kLn2 = std::log(2.0);

}  // namespace

Sampler::Sampler(const reference::Format& format, reference::Op op, uint64_t seed)
    : format_(format),
      subtracts_(op == reference::Op::logsubexp),
      ln_base_(op == reference::Op::logaddexp2 ? kLn2 : 1),
      random_(seed) {}

Pair Sampler::next(Region region) {
  const Pair pair = ordered(region);
  const bool is_aimed = region != Region::any_bits && region != Region::special;
  const bool swaps = subtracts_ && is_aimed ? decode(format_, pair.x) < decode(format_, pair.y)
                                            : random_() % 2 != 0;
  return swaps ? Pair{pair.y, pair.x} : pair;
}

Pair Sampler::ordered(Region region) {
  const int precision = format_.precision;
  const int tiniest = format_.min_exponent - precision + 1;
  const double bit = kLn2 / ln_base_;  // the gap that halves the term
  const uint64_t all_bits = ~uint64_t{0} >> (64 - 8 * format_.bytes);
  const auto representable = [&](double value) { return decode(format_, encode(format_, value)); };
  // Half of the time an ordinary exponent, otherwise any down to the subnormals.
  const double lowest = random_() % 2 == 0 ? -8 : tiniest;
  switch (region) {
    case Region::normal:
      return {encode(format_, normal_(random_)), encode(format_, normal_(random_))};
    case Region::any_bits:
      return {random_() & all_bits, random_() & all_bits};
    case Region::special:
      return {special(), special()};
    case Region::wide: {
      const double x = any_size(lowest, precision + 3);
      return rounded(x, x - std::abs(any_size(-precision, std::log2(-tiniest) + 1)));
    }
    case Region::close: {
      const uint64_t x = encode(
          format_, any_size(subtracts_ ? lowest - precision : -precision - 4, precision + 3));
      return {x, x + random_() % 4};
    }
    case Region::comparable: {
      const double x = any_size(-10, 0);
      return rounded(x, x - std::abs(any_size(-10, 1)));
    }
    case Region::cancelling: {
      const double size = bit * std::abs(any_size(lowest, subtracts_ ? 4 : 0));
      const double x = representable(subtracts_ ? size : -size);
      const Pair pair = rounded(x, partner(x, -x));
      return {pair.x, (pair.y + random_() % 3 - 1) & all_bits};
    }
    case Region::midpoint: {
      const uint64_t bits = encode(format_, any_size(lowest, precision));
      const double x = decode(format_, bits);
      const double ulp = std::abs(decode(format_, bits + 1) - x);
      const double term = ulp * (0.5 + static_cast<double>(random_() % 3));
      return rounded(x, partner(x, subtracts_ ? -term : term));
    }
    case Region::subnormal: {
      const double x = any_size(tiniest - 3, format_.min_exponent + 2);
      return rounded(x, bit * uniform(tiniest - 4, format_.min_exponent + 4));
    }
    case Region::reduction: {
      const double x = any_size(-precision, 2);
      const double multiple = std::floor(std::abs(any_size(-1, std::log2(-tiniest)))) + 0.5;
      if (subtracts_ && random_() % 2 == 0) {  // the logarithm's
        return rounded(x, partner(representable(x), -bit * multiple));
      }
      return rounded(x, representable(x) - bit * multiple);
    }
    case Region::pieces: {
      const double x = any_size(-14, random_() % 4 == 0 ? precision + 1 : 2);
      if (subtracts_) {  // its pieces are sixteenths of a binade of 1 - t
        const double edge =
            std::ldexp(1 + std::floor(uniform(0, 16)) / 16, -1 - static_cast<int>(random_() % 4));
        return rounded(x, partner(representable(x), std::log(edge)) + any_size(-24, -10));
      }
      const double edge = std::floor(std::abs(any_size(-1, 8))) / 8;
      return rounded(x, representable(x) - edge + any_size(-16, -6));
    }
    case Region::steps: {
      const double x = representable(any_size(-14, 1));
      const double halfway = std::floor(std::abs(any_size(-1, 8))) + 0.5;
      const double gaps[] = {
          bit * (halfway / 256 + std::floor(std::abs(any_size(-2, 5)))),
          x - partner(x, std::log1p(subtracts_ ? halfway / 256 : -halfway / 512) / -ln_base_)};
      return rounded(x, x - gaps[random_() % 2] * (1 + any_size(-precision, -8)));
    }
  }
  return {};
}

Pair Sampler::rounded(double x, double y) const { return {encode(format_, x), encode(format_, y)}; }

uint64_t Sampler::special() {
  const uint64_t one = encode(format_, 1);
  const uint64_t normal = uint64_t{1} << (format_.precision - 1);
  const uint64_t infinity = encode(format_, std::numeric_limits<double>::infinity());
  const uint64_t sign = encode(format_, -0.0);
  const uint64_t sizes[] = {
      0, 1, normal - 1, normal, one, one, infinity - 1, infinity, infinity + 1, sign - 1};
  const uint64_t size = sizes[random_() % std::size(sizes)];
  return size | (random_() % 2 == 0 ? sign : 0);
}

double Sampler::uniform(double from, double to) {
  return std::uniform_real_distribution<double>(from, to)(random_);
}

double Sampler::any_size(double lowest_exponent, double highest_exponent) {
  const double size = std::exp2(uniform(lowest_exponent, highest_exponent));
  return random_() % 2 == 0 ? size : -size;
}

// The other operand for which the result is about larger + term.
double Sampler::partner(double larger, double term) const {
  return larger + std::log(std::abs(std::expm1(term * ln_base_))) / ln_base_;
}

}  // namespace samples
