// Random views of one storage, overlapping as they will, through both public interfaces. A call
// gives what a naive loop over copies of the inputs gives, or is refused and changes nothing.

#include <cstdlib>
#include <cstring>
#include <memory>

#include "acl/acl.h"
#include "aclnn_log_add_exp.h"
#include "ut/elements.h"
#include "ut/layouts.h"

namespace logaddexp::test {
namespace {

using Layouts = std::array<Layout, 3>;  // x, y, out

template <class T>
bool through_cpp(const Layouts& layouts, std::vector<T>& storage) {
  const auto view = [&](const Layout& l) { return View(&storage[l.offset], l.shape, l.strides); };
  try {
    logaddexp(view(layouts[0]), view(layouts[1]), view(layouts[2]));
    return true;
  } catch (const Error&) {
    return false;
  }
}

template <class T>
bool through_aclnn(const Layouts& layouts, std::vector<T>& storage) {
  const aclDataType type = sizeof(T) == 4               ? ACL_FLOAT
                           : std::is_same_v<T, float16> ? ACL_FLOAT16
                                                        : ACL_BF16;
  const auto size = std::ssize(storage);
  const auto tensor = [&](const Layout& l) {
    return std::unique_ptr<aclTensor, decltype(&aclDestroyTensor)>(
        aclCreateTensor(l.shape.begin(), l.shape.size(), type, l.strides.begin(), l.offset,
                        ACL_FORMAT_ND, &size, 1, storage.data()),
        aclDestroyTensor);
  };
  uint64_t workspace = 0;
  aclOpExecutor* executor = nullptr;
  const aclnnStatus status =
      aclnnLogAddExpGetWorkspaceSize(tensor(layouts[0]).get(), tensor(layouts[1]).get(),
                                     tensor(layouts[2]).get(), &workspace, &executor);
  EXPECT_TRUE(status == 0 || status == 161002) << status;
  return status == 0 && aclnnLogAddExp(nullptr, 0, executor, nullptr) == 0;
}

// Whether the output repeats an element, or shares one with an input that is not the same view.
bool has_forbidden_overlap(const Layouts& layouts, size_t storage_size) {
  const Layout& out = layouts[2];
  const int64_t count = count_of(out.shape);
  std::vector<bool> written(storage_size);
  for (int64_t n = 0; n < count; ++n) {
    if (written[out.position(out.shape, n)]) return true;
    written[out.position(out.shape, n)] = true;
  }
  return std::any_of(&layouts[0], &layouts[2], [&](const Layout& input) {
    bool shares = false;
    bool differs = false;
    for (int64_t n = 0; n < count; ++n) {
      shares = shares || written[input.position(out.shape, n)];
      differs = differs || input.position(out.shape, n) != out.position(out.shape, n);
    }
    return shares && differs;
  });
}

template <class T>
class Fuzz : public testing::Test {};
TYPED_TEST_SUITE(Fuzz, AllTypes);

TYPED_TEST(Fuzz, ViewsOfOneStorage) {
  using T = TypeParam;
  const char* const chosen = std::getenv("FUZZ_SEED");
  const uint64_t seed = chosen != nullptr ? std::stoull(chosen) : 1;
  Random random(seed + sizeof(T));
  const Pairs<T> values = sample<T>(samples::Region::cancelling, Base::e, 8, seed);
  int accepted = 0;
  constexpr int kTrials = 1000;
  for (int trial = 0; trial < kTrials; ++trial) {
    const Dims whole = random_shape(random, trial % 100 == 0 ? 100'000 : 1000);
    const auto [x, y] = random_operand_shapes(random, whole);
    Layouts layouts{random_layout(random, x, true), random_layout(random, y, true),
                    random_layout(random, whole, pick(random, 0, 4) == 0)};
    int64_t size = 0;
    for (Layout& layout : layouts) {  // mostly one after another, sometimes on top of each other
      const int64_t start = pick(random, 0, 3) == 0 ? pick(random, 0, size) : size;
      layout.offset += start;
      size = std::max(size, start + layout.storage_size);
    }
    if (pick(random, 0, 4) == 0) layouts[pick(random, 0, 1)] = layouts[2];
    SCOPED_TRACE("seed " + std::to_string(seed) + ", trial " + std::to_string(trial));

    std::vector<T> storage(size);
    for (T& value : storage) value = (random() % 2 == 0 ? values.x : values.y)[random() % 8];
    std::vector<T> expected = storage;
    const bool is_allowed = !has_forbidden_overlap(layouts, storage.size());
    for (int64_t n = 0; is_allowed && n < count_of(whole); ++n) {
      expected[layouts[2].position(whole, n)] =
          logaddexp(storage[layouts[0].position(whole, n)], storage[layouts[1].position(whole, n)]);
    }
    const bool by_aclnn = sizeof(T) < 8 && whole.size() <= 8 && trial % 2 == 1;
    ASSERT_EQ(by_aclnn ? through_aclnn(layouts, storage) : through_cpp(layouts, storage),
              is_allowed);
    ASSERT_EQ(std::memcmp(storage.data(), expected.data(), size * sizeof(T)), 0);
    accepted += is_allowed ? 1 : 0;
  }
  EXPECT_GT(accepted, kTrials / 2);
  EXPECT_LT(accepted, kTrials * 19 / 20);
}

}  // namespace
}  // namespace logaddexp::test
