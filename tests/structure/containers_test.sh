#!/usr/bin/env bash
# A container whose layout we cannot read does not compile, and the message says what to write.
# usage: containers_test.sh <C++ compiler> <Eigen's include folder>
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
compiler=$1 eigen=$2

# Each line that ends in "refused" passes a type of its own, and so gets a message of its own.
program=$(
  cat <<'CPP'
#include <Eigen/SparseCore>
#include <deque>
#include <unsupported/Eigen/CXX11/Tensor>
#include <vector>

#include "logaddexp/logaddexp.h"

struct Bare {
  double* data();
  size_t size() const;
};
struct LikeMdspan {
  double* data_handle();
  size_t size() const;
  size_t extent(size_t) const;
};
struct LikeXtensor : std::vector<double> {
  std::vector<size_t> shape() const;
};
struct LikeArmadillo : std::vector<double> {
  size_t n_rows;
};

void calls(std::vector<double>& v, Eigen::MatrixXd& m, Eigen::Tensor<double, 2>& tensor) {
  using logaddexp::logaddexp;
  logaddexp(Bare(), v, v);                                      // refused
  logaddexp(v, LikeMdspan(), v);                                // refused
  logaddexp(v, v, LikeXtensor());                               // refused
  logaddexp(LikeArmadillo(), v, v);                             // refused
  logaddexp(std::deque<double>(), v, v);                        // refused
  logaddexp(m + m, v, v);                                       // refused
  logaddexp(m.col(0).reverse(), v, v);                          // refused
  logaddexp((m + m).transpose(), v, v);                         // refused
  logaddexp(Eigen::SparseVector<double>(), v, v);               // refused
  logaddexp::logaddexp_backward(v, v, v, tensor, std::nullopt); // refused
}
CPP
)

errors=$("$compiler" -std=c++20 -fsyntax-only -Iinclude -isystem "$eigen" -x c++ - <<<"$program" 2>&1) || true
expected=$(grep -c 'refused$' <<<"$program")
explained=$(grep -c 'error: .*Write View(pointer, shape, strides)' <<<"$errors") || true
if ((explained != expected)); then
  echo "$errors" >&2
  echo "$explained of $expected containers were refused with the message" >&2
  exit 1
fi
