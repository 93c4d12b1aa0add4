#include "results/policy/groups.hpp"

#include <algorithm>
#include <map>

#include "support/text.hpp"

namespace gpuconform::results {
namespace {

bool is_untried_gpu(const Experiment& experiment) {
  return experiment.kind == Experiment::Kind::smaller_group && experiment.devices.size() == 1 &&
         experiment.outcome == Experiment::Outcome::untried;
}

}  // namespace

Suspects find_suspects(std::span<const Experiment> experiments) {
  struct PairCounts {
    bool fails_alone = false;
    int failed_pairs = 0;
    int passed_pairs = 0;
  };
  std::map<int, PairCounts> counts;
  std::vector<std::vector<int>> failed_pairs;
  int untried = 0;
  for (const Experiment& experiment : experiments) {
    if (experiment.kind != Experiment::Kind::smaller_group) continue;
    untried += experiment.outcome == Experiment::Outcome::untried ? 1 : 0;
    if (experiment.outcome == Experiment::Outcome::untried) continue;
    const std::vector<int>& gpus = experiment.devices;
    const bool failed = experiment.went_wrong();
    if (gpus.size() == 1) counts[gpus.front()].fails_alone = failed;
    if (gpus.size() != 2) continue;
    if (failed) failed_pairs.push_back(gpus);
    for (const int gpu : gpus) ++(failed ? counts[gpu].failed_pairs : counts[gpu].passed_pairs);
  }
  if (counts.empty()) return {{}, "smaller groups could not be tried"};

  Suspects found;
  for (const auto& [gpu, of_gpu] : counts) {
    if (!of_gpu.fails_alone && (of_gpu.failed_pairs < 2 || of_gpu.passed_pairs > 0)) continue;
    found.suspects.push_back({gpu});
    std::erase_if(failed_pairs,
                  [culprit = gpu](const auto& pair) { return std::ranges::count(pair, culprit) > 0; });
  }
  if (std::ranges::all_of(counts, [](const auto& entry) { return entry.second.fails_alone; })) {
    if (std::ranges::any_of(experiments, is_untried_gpu))
      return {{}, "the GPUs that could be tried fail alone too"};
    return {{}, "every GPU fails alone too, so suspect the software", true};
  }
  if (found.suspects.size() == counts.size())
    return {{}, "every pair fails too, so suspect the software or the fabric"};
  found.suspects.insert(found.suspects.end(), failed_pairs.begin(), failed_pairs.end());

  std::vector<std::string> names;
  for (const auto& suspect : found.suspects)
    names.push_back(
        format("{} {}", suspect.size() == 1 ? "GPU" : "the link of GPUs", join(suspect, " and ")));
  found.words =
      names.empty() ? "no smaller group shows it" : format("smaller groups point at {}", join(names, ", "));
  if (untried > 0) found.words += format(" ({} could not be tried)", untried);
  return found;
}

}  // namespace gpuconform::results
