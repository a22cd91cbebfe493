// Reference values for one chain, from MPFR.
#pragma once

#include <cstdint>
#include <vector>

namespace reference {

// Row-major. No score is NaN or +inf.
struct Chain {
  double transition(int64_t move, int64_t from, int64_t to) const {
    return transitions[((varies ? move : 0) * states + from) * states + to];
  }

  int64_t steps;
  int64_t states;
  bool varies;  // whether each move has a matrix of its own
  std::vector<double> emissions, transitions, start, end;
};

struct ChainResults {
  long double total;
  std::vector<long double> marginals;
  std::vector<long double> counts;  // in the shape of the transitions
  long double best;
  std::vector<int64_t> path;  // of several, the one whose states are lowest from the end
};

// Takes every path in turn, with exact sums of any scores.
ChainResults by_enumeration(const Chain& chain);

// The textbook recursions on probabilities, in 192 bits. Those under e^-1e18 count as 0.
ChainResults by_recursion(const Chain& chain);

}  // namespace reference
