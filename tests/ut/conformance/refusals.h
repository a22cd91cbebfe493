// Bad input is refused by an error of the right kind that names the cause, and nothing is written.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ut/conformance/fixture.h"

namespace logaddexp::test {

class Refusals : public Conformance {
 protected:
  static constexpr int kOut = 32;

  void TearDown() override { EXPECT_TRUE(same(memory_, before_)); }

  View at(int64_t offset, const Dims& shape, const Dims& strides = {}) {
    return {memory_.address(offset), type_, shape, strides};
  }

  static View as(DType type, View view) {
    view.dtype = type;
    return view;
  }

  template <class Kind = ArgumentError>
  void expect(const ConstView& x, const ConstView& y, const View& out, const std::string& text,
              Mode mode = Mode::accurate) {
    EXPECT_TRUE(refuses<Kind>(text, [&] { backend_.forward(x, y, out, mode); })) << text;
  }

  const std::string name_ = format_.name;
  const DType other_type_ = type_ == DType::float16 ? DType::bfloat16 : DType::float16;
  const std::string other_name_ = format_of(other_type_).name;

 private:
  const Array before_ = Array::of(type_, std::vector<double>(64, 7));
  Array memory_ = before_;
};

TEST_P(Refusals, TypesAndModes) {
  if (backend_.is_aclnn) {  // which casts its inputs, and cannot express the rest
    return expect(at(0, 2), at(0, 2), as(DType::float64, at(kOut, 2)), "out has aclDataType 11");
  }
  expect(at(0, 2), as(other_type_, at(0, 2)), at(kOut, 2),
         name_ + ", " + other_name_ + " and " + name_);
  for (const int size : {2, 0}) {
    const View unknown = as(static_cast<DType>(9), at(0, size));
    expect(unknown, unknown, unknown, "unknown element type 9");
    expect(at(0, size), at(0, size), at(kOut, size), "accurate and fast", static_cast<Mode>(2));
  }
}

TEST_P(Refusals, Shapes) {
  expect(at(0, {2, 3}), at(0, 2), at(kOut, {2, 3}), "[2, 3] and [2] do not broadcast");
  expect(at(0, 0), at(0, 2), at(kOut, 0), "[0] and [2] do not broadcast");
  expect(at(0, 3), at(0, 3), at(kOut, {2, 3}),
         "out has shape [2, 3], but [3] and [3] broadcast to [3]");
  expect(at(0, 1), at(0, -2), at(kOut, -2), "y has shape [-2]");
  const int64_t huge = int64_t{1} << 40;
  expect(at(0, {huge, 1}, {0, 0}), at(0, huge, 0), at(kOut, {huge, huge}, {0, 0}),
         "element count overflows");
}

TEST_P(Refusals, Strides) {
  expect(at(0, 3, INT64_MAX), at(0, 3), at(kOut, 3), "offsets overflow");
  if (backend_.is_aclnn) return;
  expect(at(0, 3, INT64_MIN), at(0, 3), at(kOut, 3), "offsets overflow");
  expect(at(0, {2, 3}, 1), at(0, 3), at(kOut, {2, 3}), "x has shape [2, 3] but strides [1]");
}

TEST_P(Refusals, Addresses) {
  expect(at(0, 3), {nullptr, type_, 3}, at(kOut, 3),
         backend_.is_aclnn ? "y's data pointer is null" : "y has a null data pointer");
  View misaligned = at(kOut, 3);
  misaligned.data = static_cast<char*>(misaligned.data) + format_.bytes / 2;
  expect(at(0, 3), at(0, 3), misaligned, "not aligned");
}

TEST_P(Refusals, OverlappingOutputs) {
  expect<OverlapError>(at(0, 3), at(0, 3), at(kOut, 3, 0), "overlaps itself");
  expect<OverlapError>(at(0, {3, 3}), at(0, 3), at(kOut, {3, 3}, {2, 1}), "overlaps itself");
  expect<OverlapError>(at(0, 3, 2), at(kOut, {}), at(2, 3, 2), "overlaps x");
  expect<OverlapError>(at(0, {2, 3}), at(kOut, 3), at(kOut, {2, 3}), "overlaps y");
  expect<OverlapError>(at(kOut, {3, 3}, {1, 3}), at(0, 3), at(kOut, {3, 3}),
                       ": it must be the same view or share no element with it");
}

class BackwardRefusals : public Refusals {
 protected:
  // x is at 0, y at 4 and grad_x at 16.
  template <class Kind = ArgumentError>
  void expect(const View& grad, const View& grad_y, const std::string& text) {
    EXPECT_TRUE(throws<Kind>(text, [&] {
      backend_.backward(grad, at(0, 4), at(4, 4), at(16, 4), grad_y);
    })) << text;
  }
};

TEST_P(BackwardRefusals, Arguments) {
  expect(at(8, 3), at(24, 4), "grad has shape [3], but [4] and [4] broadcast to [4]");
  expect(as(other_type_, at(8, 4)), at(24, 4), "x, y and grad must share one type");
  expect(at(8, 4), at(24, 1),
         "grad_y is " + name_ + " of shape [1], but y is " + name_ + " of shape [4]");
  expect(at(8, 4), as(other_type_, at(24, 4)), "grad_y is " + other_name_);
  expect(at(8, 4), {nullptr, type_, 4}, "grad_y has a null data pointer");
  expect({nullptr, type_, 4}, at(24, 4), "grad has a null data pointer");
}

TEST_P(BackwardRefusals, OverlappingGradients) {
  expect<OverlapError>(at(8, 4), at(24, 4, 0), "overlaps itself");
  expect<OverlapError>(at(8, 4), at(4, 4), "overlaps y");
  expect<OverlapError>(at(8, 4), at(4, 4), ": it must share no element with it");
  expect<OverlapError>(at(8, 4), at(9, 4), "overlaps grad ");
  expect<OverlapError>(at(8, 4), at(9, 4), ": it must be the same view or share no element");
  expect<OverlapError>(at(8, 4), at(16, 4), "overlaps grad_x");
}

}  // namespace logaddexp::test
