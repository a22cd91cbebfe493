// The rows of cases.csv: dtype,base,kind,x,y,expected.
#pragma once

#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "support/operations.h"
#include "ut/array.h"

namespace logaddexp::test {

struct Table {
  Pairs pairs;
  Array expected;
};

// Those in the operation's base. Any operation can take the pairs, but `expected` is of their sum.
inline Table read_cases(const dispatch::Operation& op, DType type) {
  std::vector<double> columns[3];
  std::ifstream file(TEST_DATA "/cases.csv");
  for (std::string line; std::getline(file, line);) {
    std::istringstream row(line);
    std::string field[6];
    for (std::string& text : field) std::getline(row, text, ',');
    if (field[0] != format_of(type).name || field[1] != (op.base == Base::e ? "e" : "2")) continue;
    for (int i = 0; i < 3; ++i) {
      columns[i].push_back(decode(format_of(type), std::stoull(field[3 + i], nullptr, 16)));
    }
  }
  EXPECT_GE(columns[0].size(), 244U);
  return {{Array::of(type, columns[0]), Array::of(type, columns[1])}, Array::of(type, columns[2])};
}

}  // namespace logaddexp::test
