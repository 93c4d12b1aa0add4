#pragma once

#include <optional>

#include "harness/product.hpp"
#include "harness/workers/stop.hpp"
#include "harness/workers/worker.hpp"

namespace gpuconform::harness {

// Collects a node's facts in workers, since a broken driver or library takes its caller with it.
class Probe {
 public:
  Probe(const Product& product, Stop& stop, double patience)
      : product_(product), stop_(stop), patience_(patience) {}

  // Starts afresh, and makes no context on any GPU. `python` may be empty.
  void look(const std::string& python, const Variables& environment = {});
  // Adds the surveys that use the GPUs.
  void look_closer();

  [[nodiscard]] results::Node& node() { return node_; }
  // Of the surveys that crashed or hung.
  [[nodiscard]] const std::vector<results::Result>& losses() const { return losses_; }
  [[nodiscard]] bool knows_gpus();
  // By a signal or the time limit.
  [[nodiscard]] bool was_cut_short() const { return cut_short_; }

 private:
  void run(std::size_t survey, const Variables& environment);
  std::optional<Loss> follow(Worker& worker);

  const Product& product_;
  Stop& stop_;
  double patience_;
  results::Node node_;
  std::vector<results::Result> losses_;
  bool cut_short_ = false;
};

// What the launcher can know without the driver.
results::Node host_facts();

void add_libraries(results::Node& node, const std::vector<results::Library>& loaded);

}  // namespace gpuconform::harness
