#include "ptx/build.h"

#include <fstream>
#include <sstream>

#include "ptx/errors.h"

namespace logaddexp::ptx {
namespace {

constexpr std::string_view kKnownVersion = "\n.version 9.0\n";  // of nvcc 13.0

std::string read_dump(const char* name) {
  if (!std::string_view(LOGADDEXP_WHY_NO_DUMP).empty()) return {};
  const std::string path = LOGADDEXP_DUMP_FOLDER "/" + std::string(name);
  std::ifstream file(path);
  if (!file) throw std::runtime_error("could not read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::string_view dump() {
  static const std::string text = read_dump("kernels.ptx");
  return text;
}

// Empty if `start` is not there.
std::string_view from(std::string_view text, std::string_view start) {
  return text.substr(std::min(text.find(start), text.size()));
}

std::optional<std::string> find_obstacle() {
  if (!std::string_view(LOGADDEXP_WHY_NO_DUMP).empty()) return LOGADDEXP_WHY_NO_DUMP;
  const std::string_view version = from(dump(), "\n.version");
  if (version.empty()) return "the build has no PTX: every CUDA architecture is -real";
  if (version.starts_with(kKnownVersion)) return std::nullopt;
  try {
    decode_all_kernels();
    return std::nullopt;
  } catch (const Unknown& error) {
    return "the runner does not know this nvcc's PTX: " + std::string(error.what());
  }
}

}  // namespace

const std::optional<std::string>& obstacle() {
  static const std::optional<std::string> found = find_obstacle();
  return found;
}

std::deque<Module>& modules() {
  static std::deque<Module> all = [] {
    std::deque<Module> found;
    // A member of the archive has PTX for each virtual architecture. The first will do.
    for (std::string_view rest = from(dump(), "\nmember "); !rest.empty();) {
      const std::string_view member = rest.substr(0, rest.find("\nmember ", 1));
      const std::string_view text = from(member, "\n.version");
      found.emplace_back(text.substr(0, text.find("\nFatbin ")));
      rest.remove_prefix(member.size());
    }
    return found;
  }();
  return all;
}

void decode_all_kernels() {
  for (Module& module : modules()) {
    for (const std::string_view kernel : module.kernels()) module.function(kernel);
  }
}

std::string resource_usage() { return read_dump("resources.txt"); }

}  // namespace logaddexp::ptx
