// From each operation on rows to its kernels. There is one mode, `accurate`.
#pragma once

#include "core/lists.h"
#include "core/product.h"
#include "cuda/gpu.cuh"
#include "ops/all.h"

namespace logaddexp::cuda::rows {

void run(ops::LogSumExp op, const core::Rows& rows, Gpu& gpu);
void run(ops::LogSumExpBackward op, const core::Rows& rows, Gpu& gpu);
void run(ops::WeightedLogSumExpBackward op, const core::Rows& rows, Gpu& gpu);

void run(ops::LogCumSumExp op, const core::Rows& rows, Gpu& gpu);
void run(ops::LogCumSumExpTangent op, const core::Rows& rows, Gpu& gpu);
void run(ops::LogCumSumExpBackward op, const core::Rows& rows, Gpu& gpu);

void run(ops::LogMatMulExp op, const core::Product& product, Gpu& gpu);
void run(ops::LogMatMulExpBackward op, const core::Product& product, Gpu& gpu);

void run(ops::Softmax op, const core::Rows& rows, Gpu& gpu);
void run(ops::LogSoftmax op, const core::Rows& rows, Gpu& gpu);
void run(ops::SoftmaxBackward op, const core::Rows& rows, Gpu& gpu);
void run(ops::LogSoftmaxBackward op, const core::Rows& rows, Gpu& gpu);

void run(ops::SelectiveLogSoftmax op, const core::Lists& rows, Gpu& gpu);
void run(ops::SelectiveLogSoftmaxBackward op, const core::Lists& rows, Gpu& gpu);
void run(ops::SoftmaxKl op, const core::Lists& rows, Gpu& gpu);
void run(ops::SoftmaxKlBackward op, const core::Lists& rows, Gpu& gpu);

}  // namespace logaddexp::cuda::rows
