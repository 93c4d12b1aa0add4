// The rules, through `doctor --from` as a user would meet them.

#include <random>

#include "harness/inventory/inventory.hpp"
#include "suites/common/facts/packages.hpp"
#include "suites/stack/rule.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "testing/diagnosis.hpp"
#include "testing/locations.hpp"
#include "testing/matchers.hpp"

namespace gpuconform::suites {
namespace {

using results::Result;
using results::Status;
using testing::Diagnosis;

json::Value cases_in(const char* file) {
  return json::parse(read_file(testing::in_source(format("testing/facts/{}", file)), 1 << 20));
}

TEST_CASE("Every case gets its findings and no forbidden one, and a healthy node none") {
  const json::Value mild = cases_in("cases.json").at("at_most_warn");
  const json::Value all = cases_in(GENERATE("cases.json", "more_cases.json")).at("cases");
  CHECK(all.size() >= 27);
  for (const json::Value& one : all) {
    const Diagnosis found(one.dump());
    INFO(one.at("title").dump() << '\n' << Diagnosis(one.dump(), "").out);
    const auto findings = found.findings();
    for (const std::string id : one.at("finds"))
      CHECK((found[id].status > Status::pass && !found[id].advice.empty()));
    for (const std::string id : one.value("not", json::Value::array()))
      CHECK(found[id].status <= Status::pass);
    for (const std::string id : mild) CHECK(found[id].status <= Status::warn);
    if (one.at("finds").empty()) CHECK(findings.empty());
    if (one.contains("says"))
      CHECK_THAT(found[one.at("finds").at(0)].message + ' ' + found[one.at("finds").at(0)].advice,
                 mentions(one.at("says")));
  }
}

TEST_CASE("The advice is that which mends the fault") {
  for (const json::Value& one : json::Value(cases_in("advice_cases.json")["cases"])) {
    const Diagnosis found(one.dump());
    CAPTURE(one.at("title").dump(), found.words());
    for (const std::string id : one.at("finds")) CHECK(found[id].status > Status::pass);
    for (const std::string id : one.at("not")) CHECK(found[id].status <= Status::pass);
    if (one.at("finds").empty()) CHECK(found.findings().empty());
    CHECK_THAT(lower_case(found.words()), mentions(lower_case(one.value("says", ""))));
    if (one.contains("fails")) CHECK(found.exit_code == 1);
  }
}

TEST_CASE("The report of a run that failed is not a pass, although its facts are sound") {
  json::Value run =
      json::parse(read_file(testing::in_source("results/recorded/healthy/h100_quick_01.json"), 1 << 20));
  CHECK(Diagnosis(run.dump()).exit_code == 0);
  run["verdict"] = "fail";
  run["results"].back()["status"] = "fail";
  const Diagnosis found(run.dump());
  CHECK(found.exit_code == 1);
  CHECK_THAT(found["stack.run"].message, mentions("the run of the suite quick failed"));
}

TEST_CASE("A busy GPU explains a library that cannot start, and no other failure of a framework") {
  const auto [problem, cause] = GENERATE(table<std::string, std::string>(
      {{"DNN library initialization failed", "stack.gpu_busy"}, {"ImportError: numpy.core.multiarray", ""}}));
  const Diagnosis found(
      format(R"({{"gpus": [{{"other_processes": 1}}], "frameworks": [{{"name": "jax", "problem": "{}"}}]}})",
             problem));
  CHECK(found["stack.framework_import"].caused_by == cause);
}

TEST_CASE("With --verbose every rule has a line") {
  const std::string facts = R"({"driver": {"version": "580.95.05"}})";
  CHECK_THAT(Diagnosis(facts, "").out, !mentions("stack.memlock"));
  CHECK_THAT(Diagnosis(facts, "--verbose").out,
             mentions("stack.memlock") && mentions("it matters only with RDMA devices"));
}

TEST_CASE("A patch release mends its own series, and the advice names the nearest fix") {
  const auto [version, fix] = GENERATE(table<std::string, std::string>({{"12.8.4.1", "12.8.5"},
                                                                        {"12.8.5.5", ""},
                                                                        {"12.9.1.4", "12.9.2"},
                                                                        {"12.9.2.10", ""},
                                                                        {"13.1.0.3", "13.1.1"},
                                                                        {"13.1.1.3", ""},
                                                                        {"13.2.1.1", "13.2.2"},
                                                                        {"13.3.0.5", ""}}));
  const Diagnosis found(
      format(R"({{"gpus": [{{"arch": "sm_100"}}], "packages": {{"nvidia-cublas": "{}"}}}})", version));
  const Result& result = found["stack.known_bad_version"];
  CAPTURE(version);
  CHECK(result.status == (fix.empty() ? Status::pass : Status::warn));
  if (!fix.empty()) CHECK_THAT(result.advice, mentions(format("'nvidia-cublas>={}'", fix)));
}

TEST_CASE("Doctor lists a rare defect for the versions and GPUs that have it, and still passes") {
  const auto [arch, version, has_it] =
      GENERATE(table<std::string, std::string, bool>({{"sm_90", "13.1.0", true},
                                                      {"sm_90", "12.6.3", true},
                                                      {"sm_90", "12.6.1", false},
                                                      {"sm_90", "13.8.0", false},
                                                      {"sm_80", "13.1.0", false},
                                                      {"sm_120", "13.1.0", false}}));
  const Diagnosis found(
      format(R"({{"gpus": [{{"arch": "{}"}}], "libraries": [{{"name": "cublas", "version": "{}"}}]}})", arch,
             version),
      "--strict");
  CAPTURE(found.out);
  CHECK(found.exit_code == 0);
  CHECK((found.out.find(format("- cublas {} leaves the last terms out", version)) != std::string::npos) ==
        has_it);
}

TEST_CASE("Forgetting facts about a healthy node never raises a finding") {
  const json::Value healthy = cases_in("cases.json").at("cases").back().at("facts").flatten();
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    json::Value fewer = json::Value::object();
    for (const auto& [path, value] : healthy.items()) {
      // An element of a list of names is no fact of its own.
      if (path.ends_with("name") || path.find("/archs/") != std::string::npos ||
          path.find("/interfaces/") != std::string::npos || random() % 2 == 0)
        fewer[path] = value;
    }
    CAPTURE(fewer.dump());
    CHECK(Diagnosis(fewer.unflatten().dump()).findings().empty());
  }
}

TEST_CASE("Following the advice about ptxas never leads to a worse finding") {
  for (const char* driver : {"12.0", "12.2", "12.4", "12.6", "12.8", "13.0"}) {
    for (const char* arch : {"sm_70", "sm_80", "sm_90"}) {
      const auto with = [&](const std::string& ptxas) {
        return Diagnosis(format(R"({{"driver": {{"cuda": "{}"}}, "gpus": [{{"arch": "{}"}}],
          "compilers": [{{"name": "ptxas", "origin": "wheel", "version": "{}"}}]}})",
                                driver, arch, ptxas));
      };
      for (const char* ptxas : {"11.3.109", "12.4.131", "12.9.86", "13.2.51"}) {
        const Diagnosis found = with(ptxas);
        for (const Result& result : found.report.results) {
          const std::size_t pin = result.advice.find("==");
          if (pin == std::string::npos) continue;
          CAPTURE(driver, arch, ptxas, result.advice);
          auto left = with(Version(result.advice.substr(pin + 2)).text()).findings();
          if (result.advice.find("right answers come first") != std::string::npos)
            std::erase(left, "stack.ptxas_newer_than_driver");
          CHECK(left.empty());
        }
      }
    }
  }
}

TEST_CASE("A cause comes before its symptom, although the symptom is the graver") {
  const Diagnosis shadowed(cases_in("cases.json").at("cases").at(11).dump(), "");
  const std::string findings = shadowed.out.substr(shadowed.out.rfind("\n\n", shadowed.out.find("advice")));
  CHECK(findings.find("stack.library_shadowed") < findings.find("stack.cpu_fallback"));
  CHECK_THAT(findings, mentions("unset LD_LIBRARY_PATH") && mentions("(first: stack.library_shadowed)"));
}

TEST_CASE("A facts file reads the same however it was saved, and a damaged one is refused with the place") {
  const std::string plain = "{\r\n\"environment\": {\"CUDA_LAUNCH_BLOCKING\": \"1\"}}";
  std::string utf16 = "\xff\xfe";
  for (const char letter : plain) utf16 += {letter, '\0'};
  for (const std::string& text : {"\xef\xbb\xbf" + plain, utf16})
    CHECK(Diagnosis(text).findings() == std::vector<std::string>{"stack.environment"});

  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"{driver: 580}", "line 1"},
      {R"({"gpus": [{"arch": 90}]})", "gpus[0].arch should be a string"},
      {R"({"node": {"driver": []}})", "node.driver should be an object"},
      {"[]", "nothing in it is recognised"},
      {R"({"name": "left-pad"})", "no fact"},
      {R"({"schema_version": 2, "node": {}})", "schema_version is 2"},
      {std::string(33 << 20, ' '), "larger than the limit"},
  }));
  const Diagnosis refused(text);
  CHECK(refused.exit_code == 2);
  CHECK_THAT(refused.err, mentions("my facts.json") && mentions(message));
}

TEST_CASE("Versions as they are spelt") {
  CHECK(Version("2.7.0.dev20250310+cu124") == Version("2.7"));
  CHECK(Version("V12.6.77") < Version("12.6.85"));
  CHECK(Version("9.10.0") > Version("9.8rc1"));
  CHECK(Version("13.1.0").agrees_with(Version("13.1.0.3")));
  for (const char* none : {"", "unknown", "-1", "99999999999999"})
    CHECK_FALSE(Version::parse(none).has_value());
}

TEST_CASE("Every variable that a rule knows is recorded, and no other") {
  setenv("CUDA_SECRET_TOKEN", "1", 1);
  for (const HarmfulSetting& setting : compatibility().variables) setenv(setting.name.c_str(), "1", 1);
  const auto recorded = harness::host_facts().environment;
  CHECK_FALSE(recorded.contains("CUDA_SECRET_TOKEN"));
  for (const HarmfulSetting& setting : compatibility().variables) {
    CHECK(recorded.contains(setting.name));
    unsetenv(setting.name.c_str());
  }
}

TEST_CASE("A note shows although another GPU has passed before it") {
  Outcome outcome;
  outcome.pass("no GPU is hot");
  note(outcome, "the site holds GPU 1");
  note(outcome, "the site holds GPU 2");
  CHECK(outcome.result().message == "note: the site holds GPU 1; no GPU is hot");
}

}  // namespace
}  // namespace gpuconform::suites
