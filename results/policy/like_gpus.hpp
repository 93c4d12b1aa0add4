#pragma once

#include <map>

#include "results/report.hpp"

namespace gpuconform::results {

// Whether its check found an answer wrong or late, or broke down, whatever the cause has made of its status.
bool went_wrong(const Result& result);

// What one GPU made of a check, in a form that can be compared.
struct Answer {
  enum class Kind : std::uint8_t {
    none,     // nothing that could be compared
    untimed,  // right, but its speed was not judged, or only against a warning
    right,
    slow,
    breakdown,  // a crash, a hang or an error status
    wrong,
  };

  Kind kind = Kind::none;
  bool seed_matters = false;
  std::uint64_t symptoms = 0;
  std::uint64_t message = 0;
  std::uint64_t case_digest = 0;  // 0 if it has no digest
  std::uint64_t digest = 0;

  auto operator<=>(const Answer&) const = default;
  [[nodiscard]] bool is_bad() const { return kind >= Kind::slow; }
  // What this answer shows about a bad one, as the outcome of an experiment.
  [[nodiscard]] Experiment::Outcome beside(const Answer& bad) const;
};

Answer answer_of(const Result& result);

// Equal for results of one run whose answers must be: one check, with one set of parameters, on one GPU of
// one model and SM count. Empty for any other result.
std::string likeness_of(const Result& result, const Node& node);

// One GPU's answer among those of the like GPUs.
struct Standing {
  enum class Kind : std::uint8_t {
    alone,      // there is nothing to compare it with
    odd,        // the others agree, and it differs
    shared,     // most have just this answer, and if it is bad none is right
    scattered,  // they differ, and none stands out
  };

  Kind kind = Kind::alone;
  std::string words;
};

class LikeGpus {
 public:
  void add(const Answer& answer, int gpus = 1) { counts_[answer] += gpus; }
  // Of one that was added.
  [[nodiscard]] Standing standing_of(const Answer& answer) const;

 private:
  [[nodiscard]] Standing of_right(const Answer& answer) const;
  [[nodiscard]] Standing of_bad(const Answer& answer) const;

  std::map<Answer, int> counts_;
};

}  // namespace gpuconform::results
