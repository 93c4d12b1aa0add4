#include "suites/common/facts/collectors.hpp"

#include <unistd.h>

#include <filesystem>
#include <string>

#include "suites/common/facts/library_search.hpp"
#include "suites/common/facts/ptxas_choice.hpp"
#include "suites/common/speed/compile_time.hpp"
#include "suites/framework/python.hpp"

namespace gpuconform::suites {
namespace {

void describe_cache(const results::Node& node, results::Framework& framework) {
  if (framework.name != "jax") return;
  const std::string given = variable(node, "JAX_COMPILATION_CACHE_DIR").value_or("");
  framework.compile_cache = given.empty() ? "off" : given;
  if (!given.starts_with('/')) return;  // it may be a bucket, or relative to the job's folder
  // JAX makes the folders that are missing.
  std::filesystem::path folder = given;
  std::error_code ignored;
  while (folder.has_relative_path() && !exists(folder, ignored)) folder = folder.parent_path();
  if (!is_directory(folder, ignored) || access(folder.c_str(), W_OK | X_OK) != 0)
    framework.compile_cache_problem = "cannot be written";
}

}  // namespace

void collect_python(results::Node& node, const std::function<void()>& publish) {
  constexpr double start_limit_s = 20;
  if (node.python.empty()) return;
  try {
    results::Node found = Python(node.python.path, {}, start_limit_s, publish).describe();
    found.python.path = node.python.path;
    node.python = found.python;
    node.packages = found.packages;
    node.frameworks = found.frameworks;
    for (results::Framework& framework : node.frameworks) describe_cache(node, framework);
  } catch (const Python::Failure& failure) {
    node.python.problem = std::string("does not work: ") + failure.what();
  }
}

void collect_frameworks(results::Node& node, const std::function<void()>& publish) {
  for (results::Framework& framework : node.frameworks) {
    try {
      const results::Node found =
          Python(node.python.path, {}, longest_compile_s, publish).start(framework.name);
      framework = found.frameworks.at(0);
      describe_cache(node, framework);
      node.libraries.insert(node.libraries.end(), found.libraries.begin(), found.libraries.end());
    } catch (const Python::Failure& failure) {
      framework.problem = failure.what();
      add_libraries(node, libraries_to_be_loaded(node, framework.name));
    }
  }
  mark_xla_choices(node);
}

}  // namespace gpuconform::suites
