#include <algorithm>
#include <cmath>
#include <optional>

#include "results/fleet/fleet.hpp"
#include "results/policy/confounding.hpp"
#include "testing/invented_reports.hpp"
#include "testing/matchers.hpp"
#include "testing/month.hpp"
#include "testing/recorded_fleet.hpp"

namespace gpuconform::results {
namespace {

using testing::leave_out;
using testing::Month;
using testing::scale;

TEST_CASE("A slow result stands until that speed has been measured again") {
  Month month(4, 1);
  scale(month.at(2, 1), "memory.bandwidth", GENERATE(0.3, 0.85), 1);
  for (int node = 0; node < 4; ++node) leave_out(month.add(node, 9, "06"), "memory");
  CHECK(month.judged().slow.at(0).ranking->date == "2026-12-01");
  CHECK(month.drained() == "gpu2");
  month.add(2, 9, "08");
  CHECK(month.judged().verdict == FleetVerdict::pass);
}

TEST_CASE("A slow driver or library is named, and its nodes are not drained") {
  const auto [nodes, upgraded, speed] =
      GENERATE(table<int, int, double>({{12, 4, 0.6}, {12, 9, 0.92}, {3, 1, 0.8}, {20, 2, 0.9}, {12, 4, 1}}));
  const bool is_driver = GENERATE(true, false);
  CAPTURE(nodes, upgraded, speed, is_driver);
  Month month(nodes, 1);
  for (int node = 0; node < upgraded; ++node) {
    Node& facts = month.at(node, 1).node;
    (is_driver ? facts.driver.version : facts.libraries.front().version) = "590.1";
    scale(month.at(node, 1), "matmul.throughput", speed);
  }
  const Fleet fleet = month.judged();
  CHECK(fleet.hosts_to_drain().empty());
  REQUIRE(fleet.slow_stacks.size() == (speed < 1 ? 1 : 0));
  if (speed == 1) return;
  CHECK(std::ssize(fleet.slow_stacks[0].hosts) == upgraded);
  CHECK(changes_text(fleet.slow_stacks[0].differences) ==
        (is_driver ? "driver.version 580.1 -> 590.1" : "libraries.cublas.version 13.1.0 -> 590.1"));
  if (upgraded == 1) return;
  scale(month.at(0, 1), "matmul.throughput", 0.8, 1);
  CHECK(month.drained() == "gpu0");
}

TEST_CASE("A speed from before an upgrade is held against others from before") {
  Month month(6, 2);
  month.each([](int node, int night, Report& report) {
    if (night == 1) return;
    report.node.libraries.front().version = "13.2";
    scale(report, "matmul.throughput", 1.3);
    if (node < 2) leave_out(report, "matmul");
  });
  CHECK(month.judged().verdict == FleetVerdict::pass);
  scale(month.at(0, 1), "matmul.throughput", 0.8, 1);
  CHECK(month.drained() == "gpu0");
}

TEST_CASE("One slow node of two with their own software is the node's fault") {
  Month month(8, 1);
  for (int node = 0; node < 2; ++node) month.at(node, 1).node.environment["NCCL_DEBUG"] = "WARN";
  scale(month.at(1, 1), "matmul.throughput", 0.7);
  CHECK(month.judged().slow_stacks.empty());
  CHECK(month.drained() == "gpu1");
}

TEST_CASE("A bad run of an erratic speed needs witnesses") {
  Month month(8, 6);
  const auto slow_down = [&](int night, double factor) {
    scale(month.at(3, night), "scf.damped/solver0", factor);
  };
  slow_down(5, 1.5);
  slow_down(6, 1.5);
  CHECK(month.judged().verdict == FleetVerdict::pass);
  SECTION("a third run") { slow_down(4, 1.5); }
  SECTION("other speeds") { scale(month.at(3, 6), "scf.damped/solver[12]", 1.5); }
  SECTION("its size") { slow_down(6, 1.3); }
  CHECK(month.drained() == "gpu3");
}

TEST_CASE("A step of the whole fleet has its date and what changed that day") {
  const int day = GENERATE(2, 7, 12);
  Month month(4, 12);
  month.each([&](int, int night, Report& report) {
    if (night >= 4) report.node.environment["NCCL_DEBUG"] = "WARN";
    if (night < day) return;
    report.node.driver.version = "590.1";
    scale(report, "matmul.throughput", 0.92);
  });
  const Fleet fleet = month.judged();
  CHECK(fleet.verdict == FleetVerdict::outliers);
  CHECK(fleet.hosts_to_drain().empty());
  REQUIRE(fleet.trends.size() == 1);
  const Trend& trend = fleet.trends[0];
  CHECK(trend.of_whole_fleet);
  CHECK(trend.shape == Trend::Shape::step);
  CHECK(trend.date == format("2026-12-{:02}", day));
  CHECK(trend.slow_speeds == 7);
  CHECK(changes_text(trend.changes) == "driver.version 580.1 -> 590.1");
  CHECK(fleet.news->fresh.size() == (day == 12 ? 1 : 0));
  month.options.waivers = {{.check = "matmul.throughput", .key = {.driver = "590.*"}}};
  CHECK(month.judged().verdict == FleetVerdict::pass);
}

TEST_CASE("A drift is found for one GPU, one node alone, or the whole fleet") {
  const auto [nodes, gpu] = GENERATE(table<int, std::optional<int>>({{4, 1}, {1, 1}, {4, std::nullopt}}));
  Month month(nodes, 24);
  month.each([only = gpu](int node, int night, Report& report) {
    if (node == 0 || !only) scale(report, "matmul.throughput/fp16", 1 - 0.008 * std::max(night - 8, 0), only);
  });
  const Fleet fleet = month.judged();
  REQUIRE(fleet.trends.size() == 1);
  const Trend& trend = fleet.trends[0];
  CHECK(trend.shape == Trend::Shape::drift);
  CHECK(trend.of_whole_fleet == !gpu);
  CHECK(trend.places.front().gpu == gpu);
  CHECK(std::abs(std::stoi(trend.date.substr(8)) - 8) <= 2);
  CHECK(std::abs(trend.ratio - 0.872) < 0.02);
}

TEST_CASE("A dip that is over, a gain, and the rerun of a slow node are no trend of the fleet") {
  Month month(4, 12);
  month.each([](int, int night, Report& report) {
    if (night >= 5 && night < 12) scale(report, "matmul.throughput", 0.8);
    if (night >= 6) scale(report, "memory.bandwidth", 1.2);
  });
  CHECK(month.judged().verdict == FleetVerdict::pass);
  scale(month.add(0, 13, "04"), "matmul.throughput", 0.8);
  CHECK(std::ranges::none_of(month.judged().trends, &Trend::of_whole_fleet));
}

TEST_CASE("Healthy fleets with the noise of the recorded runs raise no alarm") {
  // The benchmark has 1,000 nodes.
  const int nights = GENERATE(1, 2, 5, 30);
  CAPTURE(nights);
  CHECK(testing::RecordedFleet("healthy/h100_quick_01.json", 1).alarms_of_fleet(100, nights, 20) <= 1);
  CHECK(testing::RecordedFleet("h100_stress.json", 8).alarms_of_fleet(6, nights, 20) <= 1);
}

TEST_CASE("A GPU is not drained for what a setting costs it, unless the others have that setting too") {
  const int limited = GENERATE(1, 6);
  Month month(6, 1);
  for (int node = 0; node < limited; ++node) {
    testing::edit(month.at(node, 1), "matmul.throughput", [](Result& result) {
      result.confounders = {
          {Confounder::Effect::warn_only, "its power limit is lowered", Cause::environment}};
    });
  }
  scale(month.at(0, 1), "matmul.throughput", 0.7);
  CHECK(month.drained() == (limited == 1 ? "" : "gpu0"));
  CHECK(month.judged().software_hosts() == (limited == 1 ? "gpu0" : ""));

  scale(month.at(0, 1), "memory.bandwidth", 0.7);
  CHECK(month.drained() == "gpu0");
}

TEST_CASE("A speed that another process had a part in is left out") {
  Month month(6, 1);
  scale(month.at(0, 1), "matmul.throughput", 0.7);
  REQUIRE(month.drained() == "gpu0");
  testing::edit(month.at(0, 1), "matmul.throughput", [](Result& result) {
    result.confounders = {{Confounder::Effect::not_judged, shared_gpu_reason}};
  });
  CHECK(month.judged().slow.empty());
}

}  // namespace
}  // namespace gpuconform::results
