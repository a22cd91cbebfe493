// Tensor descriptors.
#include <gtest/gtest.h>

#include <cstdint>

#include "acl/acl.h"
#include "aclnn_log_add_exp.h"
#include "ut/acl_failure.h"
#include "ut/emulation/acl_tensors.h"

namespace {

using namespace acl_tensors;

TEST(AclTensor, GettersReturnWhatWasGiven) {
  char data = 0;
  const Tensor tensor =
      Description{&data, {2, 3}, {1, 5}, 7, {40}, ACL_BF16, ACL_FORMAT_NC}.create();
  EXPECT_EQ(list_of(aclGetViewShape, tensor), (List{2, 3}));
  EXPECT_EQ(list_of(aclGetViewStrides, tensor), (List{1, 5}));
  EXPECT_EQ(list_of(aclGetStorageShape, tensor), List{40});
  EXPECT_EQ(value_of(aclGetViewOffset, tensor), 7);
  EXPECT_EQ(value_of(aclGetDataType, tensor), ACL_BF16);
  EXPECT_EQ(value_of(aclGetFormat, tensor), ACL_FORMAT_NC);
  EXPECT_EQ(value_of(aclGetRawTensorAddr, tensor), &data);
}

TEST(AclTensor, NullStridesAreRowMajor) {
  EXPECT_EQ(list_of(aclGetViewStrides, Description{.shape = {2, 3, 4}}.create()), (List{12, 4, 1}));
}

TEST(AclTensor, InitReplacesTheDescription) {
  const Tensor tensor = Description{}.create();
  const int64_t dims[] = {5, 6};
  ASSERT_EQ(aclInitTensor(tensor.get(), dims, 2, ACL_FLOAT16, nullptr, 0, ACL_FORMAT_ND, dims, 2,
                          nullptr),
            0);
  EXPECT_EQ(list_of(aclGetViewShape, tensor), (List{5, 6}));
  EXPECT_EQ(value_of(aclGetDataType, tensor), ACL_FLOAT16);
}

TEST(AclTensor, EightArgumentOverload) {
  const int64_t dims[] = {2, 3};
  const int64_t strides[] = {1, 2};
  char data = 0;
  const Tensor dense(aclCreateTensor(dims, 2, ACL_FLOAT, nullptr, 0, 0, ACL_FORMAT_ND, &data),
                     aclDestroyTensor);
  EXPECT_EQ(list_of(aclGetViewStrides, dense), (List{3, 1}));
  EXPECT_EQ(list_of(aclGetStorageShape, dense), (List{2, 3}));
  EXPECT_EQ(value_of(aclGetRawTensorAddr, dense), &data);

  const Tensor strided(aclCreateTensor(dims, 2, ACL_FLOAT, strides, 2, 5, ACL_FORMAT_ND, &data),
                       aclDestroyTensor);
  EXPECT_EQ(list_of(aclGetViewStrides, strided), (List{1, 2}));
  EXPECT_EQ(list_of(aclGetStorageShape, strided), List{});
  EXPECT_EQ(value_of(aclGetViewOffset, strided), 5);

  EXPECT_EQ(aclCreateTensor(dims, 2, ACL_FLOAT, strides, 1, 0, ACL_FORMAT_ND, &data), nullptr);
}

TEST(AclTensor, NullArguments) {
  const Tensor tensor = Description{}.create();
  int64_t* values = nullptr;
  uint64_t count = 0;
  EXPECT_EQ(aclCreateTensor(nullptr, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr),
            nullptr);
  EXPECT_STREQ(aclGetRecentErrMsg(), "aclCreateTensor: viewDims is null");
  EXPECT_TRUE(fails(aclGetViewShape(nullptr, &values, &count), 161001, "tensor is null"));
  EXPECT_TRUE(fails(aclGetViewShape(tensor.get(), nullptr, &count), 161001, "values is null"));
  EXPECT_TRUE(fails(aclGetViewShape(tensor.get(), &values, nullptr), 161001, "count is null"));
  EXPECT_TRUE(fails(aclGetFormat(tensor.get(), nullptr), 161001, "result pointer is null"));
  EXPECT_TRUE(fails(aclSetRawTensorAddr(nullptr, nullptr), 161001, "tensor is null"));
  EXPECT_EQ(aclDestroyTensor(nullptr), 0);
}

TEST(AclTensor, AnImpossibleRankIsNamed) {
  const int64_t dim = 1;
  EXPECT_EQ(
      aclCreateTensor(&dim, UINT64_MAX, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr),
      nullptr);
  EXPECT_TRUE(fails(0, 0, "viewDims cannot have 18446744073709551615 entries"));
}

}  // namespace
