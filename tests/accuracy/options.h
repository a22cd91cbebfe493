// The accuracy program's command line.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace accuracy {

inline constexpr const char* kUsage = R"(usage: accuracy [--option value]...
  --type    float16, bfloat16, float32 (default) or float64
  --op      logaddexp (default), logaddexp2, logsubexp, or logsumexp, which checks scans too
  --base    e (default), or 2, which makes logaddexp logaddexp2
  --mode    accurate (default) or fast
  --device  cpu (default); ascend-sim, with errors of 2 ULP injected; or pipe, where another program
            reads a count and the two operands' arrays from our stdout, and answers on our stdin
  --isa     avx512, avx2, neon or scalar; default: the widest
  --region  mixed (default), every-pair (16-bit types), or one of those in support/samples.h
            For logsumexp: mixed, one of those in support/rows.h, or long, which is 2^31 terms
  --count   of pairs or terms; default: 1e7
  --hardest yes: write the studied pairs that the second stage leaves to stdout, as rows of cases.csv
The stages are studied on the closest calls (in float64, one in 64 of them) and
on one in 4,096 of the other pairs.
Prints to stderr. Fails if a cpu or ascend-sim result breaks the contract.)";

class Options {
 public:
  Options(int count, char** words) {
    for (int i = 1; i < count; i += 2) {
      if (!values_.contains(words[i]) || i + 1 == count) throw std::invalid_argument(kUsage);
      values_[words[i]] = words[i + 1];
    }
  }

  const std::string& text(const char* name) const { return values_.at(name); }

  double number(const char* name) const {
    char* end = nullptr;
    const double value = std::strtod(text(name).c_str(), &end);
    if (*end == '\0' && std::abs(value) < 1e18) return value;
    throw std::invalid_argument(std::string(name) + " is " + text(name) + ", not a usable number");
  }

  // The index of the option's value among `choices`.
  size_t choice(const char* name, const std::vector<std::string>& choices) const {
    const auto found = std::ranges::find(choices, text(name));
    if (found != choices.end()) return found - choices.begin();
    std::string message = std::string(name) + " is " + text(name) + "; the choices are";
    for (const std::string& choice : choices) message += " " + choice;
    throw std::invalid_argument(message);
  }

 private:
  std::map<std::string, std::string> values_{
      {"--op", "logaddexp"},  {"--type", "float32"}, {"--base", "e"},
      {"--mode", "accurate"}, {"--device", "cpu"},   {"--isa", ""},
      {"--region", "mixed"},  {"--count", "1e7"},    {"--hardest", "no"}};
};

// Of rows.cpp. Returns the exit status.
int check_rows(const Options& options);

}  // namespace accuracy
