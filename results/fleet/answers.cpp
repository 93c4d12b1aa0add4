#include "results/fleet/answers.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace gpuconform::results {
namespace {

// Runs, by host, whose like GPUs must give the same answers.
using Jury = std::vector<const Run*>;

struct Given {
  Answer answer;
  int gpus = 0;
  int hosts = 0;
  const Run* last = nullptr;
  Standing standing;
};
using ByLikeness = std::unordered_map<std::uint32_t, std::vector<Given>>;

ByLikeness answers_of(const Jury& runs) {
  ByLikeness answers;
  for (const Run* run : runs) {
    for (const Outcome& outcome : (*run)->outcomes) {
      if (outcome.likeness == 0) continue;
      std::vector<Given>& all = answers[outcome.likeness];
      const auto known = std::ranges::find(all, outcome.answer(), &Given::answer);
      Given& given = known != all.end() ? *known : all.emplace_back(Given{outcome.answer()});
      // Two runs may hold one case, and a GPU is no witness for itself.
      const bool is_new_host = given.last == nullptr || (*given.last)->host != (*run)->host;
      if (!is_new_host && given.last != run) continue;
      given.gpus += static_cast<int>((*run)->devices_of(outcome).size());
      given.hosts += is_new_host ? 1 : 0;
      given.last = run;
    }
  }
  return answers;
}

// Right answers may differ by what no fact tells, such as the CPU's model. And only bits can clear a node.
bool decides(const Given& given) {
  if (given.standing.kind == Standing::Kind::odd) return given.answer.is_bad() || given.hosts == 1;
  return given.standing.kind == Standing::Kind::shared && given.answer.kind == Answer::Kind::wrong &&
         given.answer.digest != 0 && given.hosts > 1;
}

void hear(const Jury& jury, Standings& standings) {
  ByLikeness answers = answers_of(jury);
  for (auto entry = answers.begin(); entry != answers.end();) {
    std::vector<Given>& all = entry->second;
    LikeGpus like;
    for (const Given& given : all) like.add(given.answer, given.gpus);
    for (Given& given : all) given.standing = like.standing_of(given.answer);
    std::erase_if(all, [](const Given& given) { return !decides(given); });
    entry = all.empty() ? answers.erase(entry) : std::next(entry);
  }
  if (answers.empty()) return;
  for (const Run* run : jury) {
    for (const Outcome& outcome : (*run)->outcomes) {
      const auto all = answers.find(outcome.likeness);
      if (all == answers.end()) continue;
      const auto given = std::ranges::find(all->second, outcome.answer(), &Given::answer);
      if (given != all->second.end() && (given->standing.kind == Standing::Kind::odd ||
                                         (outcome.fails && outcome.cause == Cause::undecided)))
        standings[run][&outcome] = given->standing;
    }
  }
}

// Whether there may be two answers to compare.
bool has_dissent(const Jury& jury) {
  const std::vector<Outcome>& outcomes = (*jury.front())->outcomes;
  const auto of_one_work = [](const Outcome& a, const Outcome& b) { return a.work == b.work; };
  return jury.size() > 1 || std::ranges::adjacent_find(outcomes, of_one_work) != outcomes.end();
}

}  // namespace

Standings compare_answers(const History& history) {
  constexpr int any_night = -1;
  std::map<std::tuple<int, std::uint64_t, const Stack*>, Jury> juries;
  for (const auto& [name, host] : history.hosts()) {
    std::map<std::string_view, int> last_nights;  // by suite
    for (const Run& run : host.runs) last_nights[run->suite] = run.night;
    for (const Run& run : host.runs) {
      const auto jury_of = [&](int night) -> Jury& { return juries[{night, run->seed, run->software}]; };
      const bool is_newest = run.night == last_nights[run->suite];
      jury_of(run.night).push_back(&run);
      if (is_newest) jury_of(any_night).push_back(&run);
    }
  }
  Standings standings;
  for (const auto& [key, jury] : juries) {
    if (has_dissent(jury)) hear(jury, standings);
  }
  return standings;
}

}  // namespace gpuconform::results
