// What each instruction set provides for token_panels.h.
#pragma once

#include "cpu/rows/summary_kernels.h"

namespace logaddexp::cpu::rows {

// The next batch's part of a tensor, for the kernels to prefetch. It may lie past the array.
struct NextRows {
  intptr_t first;
  int64_t of_row;  // strides, in bytes
  int64_t of_term;
};

// Rows side by side, each with one token.
struct TokenPanel {
  void* terms;      // floats, or doubles in the wide kernels
  Extents extents;  // whole rows, and a multiple of kSums of them
  int64_t lanes;    // those that are no padding
  double* picked;   // each token's logit: -inf if it is ignored, and NaN if it is outside the row
  double* summary;  // the first row's, or null
  int64_t of_row;   // the summary's strides
  int64_t of_member;
  NextRows next[2];  // of the logits and of their gradient
};

struct TokenKernels {
  using Construct = void(const MapSetting&, FormulaBytes&);

  Stage stage;
  Construct* construct;
  // Saves the summaries, and brackets the log-probabilities. A row with no finite largest value or
  // with a NaN gets ends that differ.
  void (*bracket)(const void* formula, const TokenPanel&, double* first, double* second);

  Construct* construct_for_terms;
  Construct* construct_for_picked;
  // Replaces the terms and `picked` with their gradients. A term's is wrong if it is picked, and a
  // row that these formulas cannot take gets NaN in `picked`.
  void (*differentiate)(const void* for_terms, const void* for_picked, const TokenPanel&,
                        const double* cotangents);
};

// For logits of that type. Only float64 has the wide stages.
const TokenKernels& token_kernels_of(Isa isa, DType type);

}  // namespace logaddexp::cpu::rows
