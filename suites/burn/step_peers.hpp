#pragma once

#include <functional>
#include <set>

#include "suites/train/twins.hpp"

namespace gpuconform::suites {

// The GPUs of a node, which run the same episodes and compare their digests after each. Once one of them is
// lost, the others go on alone.
class Peers {
 public:
  // GPUs of one `likeness` must give the same bits.
  Peers(const Case& c, std::uint64_t likeness) : c_(c), likeness_(likeness), are_there_(c.ranks() > 1) {}

  // Runs something that all of them must run.
  void together(const std::function<void()>& work);

  // Tells the others this GPU's digest of the episode, if it has one. Returns whether all want another
  // episode.
  bool exchange(std::optional<std::uint64_t> digest, bool wants_more);
  // How many other like GPUs gave that digest.
  [[nodiscard]] std::int64_t agreeing() const;

  // All call it after an exchange. A GPU that is not of the majority of its like GPUs finds, with the help of
  // one of them, where it first went astray. Both replay the episode up to there.
  std::optional<StageError> find_error(Twins& twins, std::uint64_t seed,
                                       const std::function<void()>& progress);

 private:
  struct Vote {
    std::string likeness;
    std::string digest;  // empty for none

    bool operator==(const Vote&) const = default;
  };

  struct Dispute {
    std::uint64_t seed;
    const std::vector<Written>& log;  // this rank's
    int suspect;
    int witness;
  };

  [[nodiscard]] std::int64_t count_like(int rank) const;
  [[nodiscard]] std::optional<int> witness_against(int rank) const;
  void examine(Twins& twins, const Dispute& dispute, const std::function<void()>& progress,
               std::optional<StageError>& error);

  const Case& c_;
  std::uint64_t likeness_;
  bool are_there_;
  std::vector<Vote> votes_;  // by rank
  std::set<int> examined_;
};

}  // namespace gpuconform::suites
