#include "results/formats/test_names.hpp"

#include "support/text.hpp"

namespace gpuconform::results {

std::vector<std::string> unique_names(const Report& report) {
  std::vector<std::string> names;
  std::map<std::string, int> uses;
  for (const Result& result : report.results) {
    std::string name = result.check;
    // A check of the stack names GPUs only when it complains, which would change its name.
    if (!result.devices.empty() && !is_rule(result.check))
      name += "/gpu:" + ranges_text({result.devices.begin(), result.devices.end()});
    for (const auto& [parameter, value] : result.parameters)
      name += format("/{}:{}", parameter, scalar_text(value));
    const int use = ++uses[name];
    names.push_back(use == 1 ? name : format("{}/repeat:{}", name, use));
  }
  return names;
}

}  // namespace gpuconform::results
