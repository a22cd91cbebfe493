#pragma once

#include <fstream>
#include <map>
#include <sstream>
#include <string>

#include "ut/elements.h"

namespace logaddexp::test {

template <class T>
struct Table {
  Pairs<T> pairs;
  std::vector<T> expected;
};

// The rows of cases.csv for one type: dtype,base,kind,x,y,expected.
template <class T>
std::map<Base, Table<T>> read_cases() {
  std::map<Base, Table<T>> tables;
  std::ifstream file(TEST_DATA "/cases.csv");
  for (std::string line; std::getline(file, line);) {
    std::istringstream row(line);
    std::string field[6];
    for (std::string& text : field) std::getline(row, text, ',');
    if (field[0] != kFormat<T>.name) continue;
    Table<T>& table = tables[field[1] == "e" ? Base::e : Base::two];
    table.pairs.x.push_back(with_bits<T>(std::stoull(field[3], nullptr, 16)));
    table.pairs.y.push_back(with_bits<T>(std::stoull(field[4], nullptr, 16)));
    table.expected.push_back(with_bits<T>(std::stoull(field[5], nullptr, 16)));
  }
  return tables;
}

}  // namespace logaddexp::test
