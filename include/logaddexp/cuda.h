// The calls of logaddexp.h on views of GPU memory, with the same rules and the same accuracy.
//
// Each queues its work on `stream`, which belongs to the calling thread's current device, and
// returns without waiting. So each can be captured in a CUDA graph. A CUDA error, a missing driver
// or a build without CUDA is a DeviceError. This header needs none of CUDA's.
#pragma once

#include <memory_resource>
#include <optional>

#include "logaddexp/tokens.h"
#include "logaddexp/types.h"

struct CUstream_st;

namespace logaddexp::cuda {

using Stream = CUstream_st*;  // cudaStream_t

// Supplies a call's scratch memory, on the device. That is given back as soon as the work is
// queued, so only later work on the same stream may reuse it, and it must outlive a graph that
// captures the call. Null stands for cudaMallocAsync.
using Workspace = std::pmr::memory_resource*;

// Whether this build has kernels that the calling thread's current device can run.
LOGADDEXP_API bool is_available();

LOGADDEXP_API void logaddexp(const ConstView& x, const ConstView& y, const View& out, Stream stream,
                             Mode mode = Mode::accurate);
LOGADDEXP_API void logaddexp2(const ConstView& x, const ConstView& y, const View& out,
                              Stream stream, Mode mode = Mode::accurate);
LOGADDEXP_API void logsubexp(const ConstView& x, const ConstView& y, const View& out, Stream stream,
                             Mode mode = Mode::accurate);

// A sum over broadcast axes has the same bits in every run, but not always the CPU's.
LOGADDEXP_API void logaddexp_backward(const ConstView& grad, const ConstView& x, const ConstView& y,
                                      const std::optional<View>& grad_x,
                                      const std::optional<View>& grad_y, Stream stream,
                                      Workspace workspace = nullptr);
LOGADDEXP_API void logaddexp2_backward(const ConstView& grad, const ConstView& x,
                                       const ConstView& y, const std::optional<View>& grad_x,
                                       const std::optional<View>& grad_y, Stream stream,
                                       Workspace workspace = nullptr);
LOGADDEXP_API void logsubexp_backward(const ConstView& grad, const ConstView& x, const ConstView& y,
                                      const std::optional<View>& grad_x,
                                      const std::optional<View>& grad_y, Stream stream,
                                      Workspace workspace = nullptr);

// On rows, `fast` gives the results of `accurate`.
LOGADDEXP_API void logsumexp(const ConstView& x, const Dims& axes, const View& out, Stream stream,
                             Mode mode = Mode::accurate, Workspace workspace = nullptr);
LOGADDEXP_API void logsumexp(const ConstView& x, const ConstView& weights, const Dims& axes,
                             const View& out, const std::optional<View>& sign, Stream stream,
                             Workspace workspace = nullptr);
LOGADDEXP_API void logcumsumexp(const ConstView& x, int64_t axis, const View& out, Stream stream,
                                Direction direction = Direction::forward,
                                Workspace workspace = nullptr);
LOGADDEXP_API void logsumexp_backward(const ConstView& grad, const ConstView& x, const Dims& axes,
                                      const View& grad_x, Stream stream,
                                      Workspace workspace = nullptr);
LOGADDEXP_API void logsumexp_backward(const ConstView& grad, const ConstView& x,
                                      const ConstView& weights, const Dims& axes,
                                      const std::optional<View>& grad_x,
                                      const std::optional<View>& grad_weights, Stream stream,
                                      Workspace workspace = nullptr);
LOGADDEXP_API void logcumsumexp_backward(const ConstView& grad, const ConstView& x, int64_t axis,
                                         const View& grad_x, Stream stream,
                                         Direction direction = Direction::forward,
                                         Workspace workspace = nullptr);

LOGADDEXP_API void log_softmax(const ConstView& x, const Dims& axes, const View& out, Stream stream,
                               const SoftmaxOptions& options = {}, Workspace workspace = nullptr);
LOGADDEXP_API void softmax(const ConstView& x, const Dims& axes, const View& out, Stream stream,
                           const SoftmaxOptions& options = {}, Workspace workspace = nullptr);
LOGADDEXP_API void log_softmax_backward(const ConstView& grad, const ConstView& x, const Dims& axes,
                                        const View& grad_x, Stream stream,
                                        const SoftmaxOptions& options = {},
                                        Workspace workspace = nullptr);
LOGADDEXP_API void softmax_backward(const ConstView& grad, const ConstView& x, const Dims& axes,
                                    const View& grad_x, Stream stream,
                                    const SoftmaxOptions& options = {},
                                    Workspace workspace = nullptr);

// An index outside its row gives NaN, since the call does not wait to read it.
LOGADDEXP_API void selective_log_softmax(const ConstView& logits, const ConstView& index,
                                         int64_t axis, const View& out, Stream stream,
                                         const std::optional<View>& entropy = std::nullopt,
                                         const TokenOptions& options = {},
                                         Workspace workspace = nullptr);
LOGADDEXP_API void selective_log_softmax_backward(
    const ConstView& grad, const ConstView& logits, const ConstView& index, int64_t axis,
    const View& grad_logits, Stream stream,
    const std::optional<ConstView>& grad_entropy = std::nullopt, const TokenOptions& options = {},
    Workspace workspace = nullptr);
LOGADDEXP_API void softmax_entropy(const ConstView& logits, int64_t axis, const View& out,
                                   Stream stream, const TokenOptions& options = {},
                                   Workspace workspace = nullptr);
LOGADDEXP_API void softmax_entropy_backward(const ConstView& grad, const ConstView& logits,
                                            int64_t axis, const View& grad_logits, Stream stream,
                                            const TokenOptions& options = {},
                                            Workspace workspace = nullptr);
LOGADDEXP_API void softmax_kl(const ConstView& p_logits, const ConstView& q_logits, int64_t axis,
                              const View& out, Stream stream, const TokenOptions& options = {},
                              Workspace workspace = nullptr);
LOGADDEXP_API void softmax_kl_backward(const ConstView& grad, const ConstView& p_logits,
                                       const ConstView& q_logits, int64_t axis,
                                       const std::optional<View>& grad_p,
                                       const std::optional<View>& grad_q, Stream stream,
                                       const TokenOptions& options = {},
                                       Workspace workspace = nullptr);

LOGADDEXP_API void logmatmulexp(const ConstView& a, const ConstView& b, const View& out,
                                Stream stream, Mode mode = Mode::accurate,
                                Workspace workspace = nullptr);
LOGADDEXP_API void logmatmulexp_backward(const ConstView& grad, const ConstView& a,
                                         const ConstView& b, const std::optional<View>& grad_a,
                                         const std::optional<View>& grad_b, Stream stream,
                                         Workspace workspace = nullptr);

}  // namespace logaddexp::cuda
