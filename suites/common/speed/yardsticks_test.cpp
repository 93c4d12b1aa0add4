#include "suites/common/speed/yardsticks.hpp"

#include <filesystem>

#include "results/policy/causes.hpp"
#include "results/policy/siblings.hpp"
#include "results/store.hpp"
#include "suites/common/embedded.hpp"
#include "suites/common/facts/models.hpp"
#include "suites/common/speed/peaks.hpp"
#include "suites/common/speed/speed.hpp"
#include "suites/memory/link.hpp"
#include "support/json.hpp"
#include "testing/locations.hpp"
#include "testing/matchers.hpp"
#include "testing/session.hpp"

namespace gpuconform::suites {
namespace {

using results::Gpu;
using results::Status;
using enum Status;

// Healthy rates from public reports, and what half of each must give at least.
struct Seen {
  Measurement measurement;
  Samples rates;
  Status at_half = warn;
};

struct Model {
  Gpu gpu;
  std::vector<Seen> seen;
};

Gpu gpu(const char* name, const char* arch, int sms, int mhz, int watts, int bus_bits, int memory_mhz) {
  return {.name = name,
          .arch = arch,
          .sm_count = sms,
          .max_sm_clock_mhz = mhz,
          .max_memory_clock_mhz = memory_mhz,
          .memory_bus_bits = bus_bits,
          .power_limit_w = watts,
          .default_power_limit_w = watts};
}

// NVML gives workstation and GeForce cards a highest clock well above their advertised boost.
std::vector<Model> models() {
  const Measurement fp64{"fp64"};
  const Measurement fp32{"fp32"};
  const Measurement tf32{"tf32"};
  const Measurement fp16{"fp16"};
  const Measurement bf16{"bf16"};
  const Measurement fp8{"fp8"};
  const Measurement copy{copy_work};
  const Measurement long_bf16{"bf16", Pace::sustained};
  const std::vector<Seen> a100_sxm{{fp16, {265, 271}, fail}, {bf16, {265, 271}, fail}, {long_bf16, {270}},
                                   {fp64, {18.96}},          {fp32, {19.2}},           {tf32, {128}}};
  const auto with = [](std::vector<Seen> seen, const Seen& more) {
    seen.push_back(more);
    return seen;
  };
  return {
      {gpu("Tesla V100-SXM2-32GB", "sm_70", 80, 1530, 300, 4096, 877),
       {{fp16, {94, 96}, fail}, {fp32, {14, 14.1}, fail}, {fp64, {7.45}}, {copy, {766, 809}, fail}}},
      {gpu("Tesla V100-PCIE-16GB", "sm_70", 80, 1380, 250, 4096, 877),
       {{fp64, {7, 7.08}, fail}, {copy, {766, 809}, fail}}},
      {gpu("Tesla T4", "sm_75", 40, 1590, 70, 256, 5001),
       {{fp16, {25, 42}}, {fp32, {4.2, 5.5}}, {fp64, {0.256}}, {copy, {240, 244}, fail}}},
      {gpu("NVIDIA A10", "sm_86", 72, 1695, 150, 384, 6251), {{bf16, {56}}, {fp32, {14}}, {copy, {469}}}},
      {gpu("NVIDIA A10G", "sm_86", 80, 1710, 300, 384, 6251), {{bf16, {69.7}}, {copy, {484}}}},
      {gpu("NVIDIA A30", "sm_80", 56, 1440, 165, 3072, 1215), {{copy, {780}}}},
      {gpu("NVIDIA A40", "sm_86", 84, 1740, 300, 384, 7251),
       {{fp32, {18.9}}, {fp64, {0.43}}, {copy, {565, 653}, fail}}},
      {gpu("NVIDIA RTX A6000", "sm_86", 84, 2100, 300, 384, 8001),
       {{fp16, {123, 131}, fail}, {bf16, {123, 131}, fail}, {fp32, {23.9}}, {fp64, {0.6}}, {copy, {675}}}},
      {gpu("NVIDIA A100-PCIE-40GB", "sm_80", 108, 1410, 250, 5120, 1215),
       {{bf16, {224, 234}, fail}, {fp32, {17.6}}, {tf32, {108}}, {copy, {1293, 1382}, fail}}},
      {gpu("NVIDIA A100 80GB PCIe", "sm_80", 108, 1410, 300, 5120, 1512),
       {{bf16, {253, 256}, fail}, {copy, {1495}}}},
      {gpu("NVIDIA A100-SXM4-40GB", "sm_80", 108, 1410, 400, 5120, 1215),
       with(a100_sxm, {copy, {1382}, fail})},
      {gpu("NVIDIA A100-SXM4-80GB", "sm_80", 108, 1410, 400, 5120, 1593),
       with(a100_sxm, {copy, {1564, 1737}, fail})},
      {gpu("NVIDIA L4", "sm_89", 58, 2040, 72, 192, 6251),
       {{bf16, {66, 91}}, {fp32, {12, 15.4}}, {tf32, {31.9}}, {copy, {235, 265}, fail}}},
      {gpu("NVIDIA L40S", "sm_89", 142, 2520, 350, 384, 9001),
       {{bf16, {252, 269}, fail}, {fp32, {46.9}}, {copy, {700, 776}, fail}}},
      {gpu("NVIDIA GeForce RTX 3090", "sm_86", 82, 2100, 350, 384, 9751),
       {{bf16, {76, 78}, fail}, {fp32, {24.5, 24.8}, fail}, {copy, {831}}}},
      {gpu("NVIDIA GeForce RTX 4060 Ti", "sm_89", 34, 3105, 160, 128, 9001),
       {{bf16, {42.7, 46}, fail}, {fp32, {11.5, 12}, fail}, {copy, {234}}}},
      {gpu("NVIDIA GeForce RTX 4090", "sm_89", 128, 3105, 450, 384, 10501),
       {{bf16, {161, 179}, fail},
        {fp32, {46, 56}, fail},
        {tf32, {85.7}},
        {fp64, {1.29, 1.36}},
        {copy, {912, 920}, fail}}},
      {gpu("NVIDIA GeForce RTX 5060 Ti", "sm_120", 36, 3090, 180, 128, 14001),
       {{bf16, {48.2}}, {fp32, {17.4}}, {tf32, {24.1}}}},
      {gpu("NVIDIA GeForce RTX 5090", "sm_120", 170, 3090, 575, 512, 14001),
       {{bf16, {222, 242}, fail}, {fp32, {64, 70}, fail}, {tf32, {122}}, {copy, {1400}}}},
      {gpu("NVIDIA RTX PRO 6000 Blackwell Workstation Edition", "sm_120", 188, 3090, 600, 512, 14001),
       {{bf16, {409, 418}, fail}, {fp16, {313, 316}, fail}, {fp32, {77}}, {copy, {1400, 1480}, fail}}},
      {gpu("NVIDIA H100 PCIe", "sm_90", 114, 1755, 350, 5120, 1593),
       {{bf16, {449, 500}, fail}, {fp32, {37, 38}, fail}, {tf32, {240}}, {copy, {1630, 1704}, fail}}},
      {gpu("NVIDIA H100 NVL", "sm_90", 132, 1785, 400, 6016, 2619), {{bf16, {489}}, {copy, {2725}}}},
      {gpu("NVIDIA H100 80GB HBM3", "sm_90", 132, 1980, 700, 5120, 2619),
       {{bf16, {784, 821}, fail},
        {long_bf16, {730}, fail},
        {fp8, {1403}, fail},
        {tf32, {402}, fail},
        {copy, {2540, 3030}, fail}}},
      {gpu("NVIDIA H200", "sm_90", 132, 1980, 700, 6016, 3201),
       {{bf16, {790}, fail}, {fp8, {1453}, fail}, {copy, {4010}, fail}}},
      {gpu("NVIDIA H20", "sm_90", 78, 1980, 500, 6144, 2619),
       {{bf16, {142}, fail}, {tf32, {71.8}}, {fp32, {32}}, {fp64, {1}}, {fp8, {284}}, {copy, {2010}}}},
      {gpu("NVIDIA H20-3e", "sm_90", 78, 1980, 500, 6016, 3201), {{copy, {2200}}}},
      {gpu("NVIDIA GH200 480GB", "sm_90", 132, 1980, 900, 6144, 2619),
       {{bf16, {829, 853}, fail}, {long_bf16, {705}}, {fp8, {1535}}, {copy, {2840, 3174}, fail}}},
      {gpu("NVIDIA B200", "sm_100", 148, 1965, 1000, 7680, 3996),
       {{bf16, {1696, 1745}, fail}, {fp8, {3433}}, {fp32, {66.2}}, {copy, {5430}}}},
      {gpu("NVIDIA GB200", "sm_100", 152, 2062, 1200, 7936, 3996),
       {{bf16, {1822}}, {long_bf16, {1550}}, {fp8, {3616}}, {{"fp8", Pace::sustained}, {2880}}}},
      {gpu("NVIDIA B300 SXM6 AC", "sm_103", 148, 2032, 1100, 7680, 3996),
       {{bf16, {1769}}, {fp8, {3353}}, {fp64, {1.2}}, {copy, {6164, 6570}, fail}}},
      {gpu("NVIDIA GB300", "sm_103", 152, 2070, 1400, 7936, 3996),
       {{long_bf16, {1850}}, {bf16, {1850}}, {copy, {6030}}}}};
}

Model model(const std::string& name) {
  for (const Model& one : models()) {
    if (is_named(one.gpu, {&name, 1})) return one;
  }
  throw std::logic_error(name + " is not described");
}

Case case_on(const Gpu& gpu, std::string yardsticks = "") {
  Case c{{}, {.gpus = {gpu}}, {0}};
  c.yardsticks = std::move(yardsticks);
  return c;
}

results::Result judged(const Case& c, const Measurement& measurement, double rate) {
  Outcome outcome;
  outcome.pass(judge_rate(c, {speed_class::arithmetic, "speed", measurement}, {rate}, {}, outcome));
  results::Result result = outcome.result();
  result.check = measurement.work + (measurement.pace == Pace::burst ? "" : "/sustained");
  result.devices = c.devices;
  return result;
}

TEST_CASE("A GPU with slower memory than others of its name is held to its own peak") {
  const Case c = case_on(gpu("NVIDIA H100", "sm_90", 132, 1980, 700, 6016, 1593));
  CHECK(judged(c, {copy_work}, 2060).status == pass);
  CHECK(judged(c, {copy_work}, 1030).status == fail);
}

TEST_CASE("No healthy figure is a finding, half of any is one, and half of figures that agree fails") {
  for (const auto& [described, all_seen] : models()) {
    for (const Seen& seen : all_seen) {
      for (const double rate : seen.rates) {
        CAPTURE(described.name, seen.measurement.work, rate);
        const auto healthy = judged(case_on(described), seen.measurement, rate);
        CHECK(healthy.status == pass);
        CHECK(healthy.speed_was_judged());
        CHECK(judged(case_on(described), seen.measurement, rate / 2).status >= seen.at_half);
      }
    }
  }
}

TEST_CASE("Half speed is a warning on a GPU that is not listed, and never more") {
  for (auto [described, all_seen] : models()) {
    for (const Seen& seen : all_seen) {
      CAPTURE(described.name, seen.measurement.work);
      described.default_power_limit_w = described.power_limit_w = 1;  // as of another product of that chip
      if (yardstick_of(described, "").figures.empty())
        CHECK(judged(case_on(described), seen.measurement, seen.rates.back() / 2).status == warn);
    }
  }
  const Case unlisted = case_on(gpu("NVIDIA RTX A5000", "sm_86", 64, 2100, 230, 384, 8001));
  CHECK(judged(unlisted, {"bf16"}, 95).status == pass);
  CHECK_THAT(judged(unlisted, {"bf16"}, 48).message, mentions("no healthy figure of bf16 is known"));
}

TEST_CASE("Other programs' figures fail a GPU only at half speed, and only if they agree") {
  const auto result = judged(case_on(model("RTX A6000").gpu), {"bf16"}, 85);
  CHECK(result.status == warn);
  CHECK_THAT(result.message, mentions("other programs"));
  CHECK_THAT(judged(case_on(model("T4").gpu), {"fp16"}, 5).message,
             mentions("only a warning") && mentions("differ"));
  CHECK_THAT(judged(case_on(model("A10").gpu), {"fp16"}, 5).message, mentions("only one healthy figure"));
}

TEST_CASE("A format without figures is estimated from 16 bits") {
  const Case l40s = case_on(model("L40S").gpu);
  CHECK(judged(l40s, {"fp8"}, 400).status == pass);
  CHECK(judged(l40s, {"fp8"}, 269).status == warn);
  CHECK(judged(l40s, {"tf32", Pace::sustained}, 85).status == pass);
  CHECK(judged(l40s, {"tf32", Pace::sustained}, 60).status == warn);
}

// The report of a node on which each GPU runs at its share of its model's healthy rates.
results::Report report_of(results::Node node, const std::vector<std::string>& names, const Samples& shares) {
  for (const std::string& name : names) node.gpus.push_back(model(name).gpu);
  results::Report report{.node = node};
  for (const int index : results::gpu_indices(node)) {
    for (const Seen& seen : model(names.at(index)).seen)
      report.results.push_back(
          judged({{}, node, {index}}, seen.measurement, shares.at(index) * seen.rates.back()));
  }
  results::compare_siblings(report.results, node);
  results::decide_causes(report, {});
  results::conclude(report);
  return report;
}

TEST_CASE("Our users' machines pass when healthy, and name the GPU that runs at half speed") {
  using Names = std::vector<std::string>;
  const auto [names, driver, cublas] = GENERATE(
      table<Names, std::string, std::string>({{Names(8, "A100-SXM4-80GB"), "525.147.05", "12.0.1"},
                                              {Names(10, "RTX A6000"), "550.54.15", "12.4.5"},
                                              {Names(4, "V100-SXM2"), "580.65.06", "12.9.1"},
                                              {{"RTX 4060 Ti", "RTX 5060 Ti"}, "575.57.08", "12.8.4"},
                                              {Names(4, "L40S"), "550.54.15", "12.1.3"},
                                              {Names(8, "B200"), "580.65.06", "13.1.0"}}));
  CAPTURE(names.front());
  const results::Node node{.driver = {.version = driver}, .libraries = {{"cublas", cublas}}};
  Samples shares(names.size(), 1);
  for (const auto& result : report_of(node, names, shares).results) CHECK(result.status == pass);

  shares.front() = 0.5;
  const auto one_slow = report_of(node, names, shares);
  CHECK(one_slow.verdict == results::Verdict::fail);
  for (const auto& result : one_slow.results) CHECK((result.status >= warn) == (result.devices.front() == 0));
  CHECK(one_slow.cause == (names.size() > 2 ? Cause::gpu : Cause::undecided));

  const auto all_slow = report_of(node, names, Samples(names.size(), 0.5));
  CHECK(all_slow.verdict == results::Verdict::fail);
  for (const auto& result : all_slow.results) CHECK(result.status >= warn);
}

TEST_CASE("The rates of the recorded H100s pass, and half of each fails") {
  std::vector<std::filesystem::path> files{testing::in_source("results/recorded/h100_full.json"),
                                           testing::in_source("results/recorded/h100_stress.json")};
  for (const auto& file : std::filesystem::directory_iterator(testing::in_source("results/recorded/healthy")))
    files.push_back(file.path());
  int rates = 0;
  for (const auto& file : files) {
    const results::Report report = results::read_report(file);
    for (const results::Result& result : report.results) {
      for (const results::Metric& metric : result.metrics) {
        Measurement measurement{copy_work};
        if (result.check.starts_with("matmul.throughput") && metric.unit == "TFLOP/s") {
          measurement = {split(result.check, '/').back(),
                         metric.name == "throughput" ? Pace::burst : Pace::sustained};
        } else if (result.check == "burn.matmul" && metric.unit == "TFLOP/s") {
          measurement = {split(metric.name, '_').front(), Pace::sustained};
        } else if (result.check != "memory.bandwidth" || metric.unit != "GB/s") {
          continue;
        }
        CAPTURE(file, result.check, metric.name);
        const Case c{{}, report.node, result.devices};
        CHECK(judged(c, measurement, metric.value).status == pass);
        CHECK(judged(c, measurement, metric.value / 2).status == fail);
        ++rates;
      }
    }
  }
  CHECK(rates > 100);
}

TEST_CASE("Eight lanes are healthy on a card that is built or sold so, and four are not") {
  const auto status = [](const Gpu& card, int width, const std::string& site = "") {
    Outcome outcome;
    outcome.pass(judge_link({.pcie_generation = 4, .pcie_width = width, .pcie_most_width = 16},
                            healthy_pcie_width(case_on(card, site)), outcome));
    return outcome.result().status;
  };
  const Gpu card = model(GENERATE("RTX 4060 Ti", "RTX 5060 Ti", "T4", "L40S")).gpu;
  CHECK(status(card, 8) == pass);
  CHECK(status(card, 4) == warn);
  CHECK(status(model("RTX A6000").gpu, 8) == warn);
  CHECK(status(model("RTX A6000").gpu, 8, R"({"models": [{"names": ["A6000"], "pcie_width": 8}]})") == pass);
}

TEST_CASE("A card that clouds sell with eight lanes needs all sixteen outside a virtual machine") {
  Case c = case_on(model("L40S").gpu);
  c.node.host.virtual_machine = false;
  CHECK(!healthy_pcie_width(c));
}

TEST_CASE("Every built-in figure has its source") {
  const json::Value file = json::parse(embedded_files().at("data/yardsticks.json"));
  for (const auto& entry : file.at("models")) {
    for (const auto& figures : entry.at("figures"))
      CHECK(file.at("sources").contains(figures.at("source").get<std::string>()));
  }
}

TEST_CASE("A site's figures replace the built-in ones of that work alone") {
  const Case c = case_on(model("H100 80GB").gpu, R"({"models": [{"names": ["h100"], "figures": [
      {"source": "node01", "own": true, "rates": {"bf16": 500}}]}]})");
  CHECK(judged(c, {"bf16"}, 400).status == pass);
  CHECK(judged(c, {"bf16", Pace::sustained}, 400).status == pass);
  CHECK(judged(c, {"bf16"}, 360).status == fail);
  CHECK(judged(c, {"fp16"}, 400).status == fail);
}

TEST_CASE(
    "A site can add a GPU of which not even the peak is known, and its MIG instances are not held to it") {
  Case c =
      case_on(gpu("NVIDIA X1", "sm_990", 200, 2000, 900, 0, 0), R"({"models": [{"names": ["X1"], "figures": [
      {"source": "node01", "own": true, "rates": {"bf16": 4000}}, {"source": "a blog", "rates": {"copy": 9000}}]}]})");
  CHECK(judged(c, {"bf16"}, 3800).message == "3800 TFLOP/s (95% of healthy rate)");
  CHECK(judged(c, {"bf16"}, 2000).status == fail);
  CHECK(judged(c, {copy_work}, 4500).status == warn);
  CHECK_FALSE(judged(c, {"fp8"}, 1).speed_was_judged());
  c.node.gpus[0].mig = true;
  CHECK_FALSE(judged(c, {"bf16"}, 500).speed_was_judged());
}

TEST_CASE("A bad file of yardsticks is refused before any test, with the place") {
  const auto with_rates = [](const char* rates) {
    return format(R"({{"models": [{{"names": ["X"], "figures": [{{"source": "s", "rates": {}}}]}}]}})",
                  rates);
  };
  const auto [text, words] = GENERATE_COPY(table<std::string, std::string>(
      {{with_rates(R"({"bf61": 1})"), "unknown field of models[0].figures[0].rates 'bf61'"},
       {with_rates(R"({"bf16": 0})"), "models[0].figures[0].rates.bf16 should be a number above 0"},
       {with_rates(R"({"bf16": "NaN"})"), "rates.bf16 should be a number above 0"},
       {R"({"models": [{"names": [" "]}]})", "models[0].names should list"},
       {R"({"models": [{"names": ["X"], "pcie_width": 0}]})", "models[0].pcie_width should be above 0"},
       {R"({"models": [{"names": ["X"], "sms": 4}]})", "'sms'"},
       {R"({"format_version": 2})", "reads 1 to 1"},
       {"", "the file is empty"}}));
  const testing::Scratch site;
  testing::Session session(testing::program(),
                           "run --yardsticks " + shell_quoted(site.write("y.json", text).string()));
  CHECK(session.exit_code() == 2);
  CHECK_THAT(session.err(), mentions("y.json: ") && mentions(words));
  CHECK(session.files().empty());
}

}  // namespace
}  // namespace gpuconform::suites
