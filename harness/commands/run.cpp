#include "harness/commands/run.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <random>

#include "harness/cluster/member.hpp"
#include "harness/commands/examination.hpp"
#include "harness/commands/report_file.hpp"
#include "harness/planning/devices.hpp"
#include "harness/planning/python.hpp"
#include "harness/workers/gpu_locks.hpp"
#include "results/files.hpp"
#include "results/terminal.hpp"

namespace gpuconform::harness {
namespace {

using results::Report;
using results::Result;
using results::Status;

constexpr double default_duration_s = 60;
constexpr double default_wait_s = 300;
constexpr double cluster_silence_s = 30;

Suite choose_suite(const RunOptions& options, const Product& product) {
  if (!options.suite && !options.filter.keep.empty()) return all_checks();
  Suite suite = load_suite(options.suite.value_or("quick"), product.suites);
  const auto is_framework = [](const SuiteLine& line) { return line.pattern.starts_with("framework"); };
  if (!options.python.empty() && std::ranges::none_of(suite.lines, is_framework))
    suite.lines.push_back({"framework"});
  return suite;
}

results::Excuses load_excuses(const RunOptions& options, const Product& product) {
  constexpr std::size_t largest_waivers_bytes = 1 << 20;
  results::Excuses excuses{results::defects_from_json(product.known_defects)};
  if (!options.waivers) return excuses;
  excuses.waivers = results::waivers_from_json(results::read_file(*options.waivers, largest_waivers_bytes),
                                               *options.waivers);
  for (const results::Waiver& waiver : excuses.waivers) {
    try {
      select(all_checks(), {.keep = {waiver.check}}, 0);
    } catch (const BadInput& problem) {
      throw BadInput(format("{}: {}", *options.waivers, problem.what()));
    }
  }
  return excuses;
}

int publish(const Recorder& record, const RunOptions& options) {
  Report report = record.report();
  options.extras.judge(report);
  report.verdict = results::verdict_of(report.results, report.strictness);
  const bool saved = record.save(report);
  const bool complete = options.extras.write(report) && saved;
  print(report, options.format, saved ? format("report: {}\n", printable(record.path().string())) : "");
  // Whoever waits for the file must not take a missing one for a pass.
  const bool lost_pass = !complete && report.verdict == results::Verdict::pass;
  return static_cast<int>(lost_pass ? results::Verdict::incomplete : report.verdict);
}

class Run {
 public:
  Run(const RunOptions& options, const Product& product)
      : options_(options),
        stop_(options.timeout_s),
        seat_(find_seat(options.cluster, environment())),
        suite_(choose_suite(options, product)),
        report_{.suite = suite_.name,
                .seed = options.seed.value_or(suite_.fresh_seed ? std::random_device()() : 1),
                .started = utc_now(),
                .strictness = options.strictness,
                .labels = options.labels,
                .build = product.build},
        entries_(select(suite_, options.filter, report_.seed)),
        excuses_(load_excuses(options, product)),
        probe_(product, stop_, options.patience) {
    if (options.libraries == LibrarySource::python && options.python.empty())
      throw BadInput("--libraries python needs --python");
    if (options.duration_s && entries_.back().check->length != Length::fills_duration)
      std::cerr << "gpuconform: --duration changes nothing without a burn check; --timeout limits a run\n";
  }

  int go() {
    look_at_node();
    // Before any waiting, so that bad input is refused at once.
    make_plan(entries_, node(), devices_, options_.busy);
    report_.node = node();
    auto path = prepare_report_path(options_.output, report_);
    if (seat_) {
      meet(path);
      if (member_->welcome().role == Welcome::Role::follower)
        return member_->leave_to_leader(nullptr).value_or(static_cast<int>(results::Verdict::incomplete));
      path = member_->own_file(path, node().hostname);
    }
    const std::vector<Result> waited_in_vain = take_gpus();
    const Plan plan =
        make_plan(entries_, node(), devices_, waited_in_vain.empty() ? options_.busy : BusyPolicy::skip);

    if (!options_.python.empty() && (devices_.empty() || plan.lanes.front().gpu)) probe_.look_closer();
    report_.node = node();
    (options_.format == OutputFormat::text ? std::cout : std::cerr)
        << results::node_text(report_) << std::flush;
    report_.results = judge_facts(entries_, probe_, devices_, stop_);
    append(report_.results, waited_in_vain);
    if (!probe_.was_cut_short()) append(report_.results, plan.settled);
    if (member_) report_.results.push_back(member_->unfinished(node()));
    Recorder record(std::move(report_), std::move(excuses_), path, stop_);
    const Scheduler::Settings settings{
        options_.duration_s.value_or(suite_.duration_s.value_or(default_duration_s)), options_.patience,
        std::filesystem::absolute(path).replace_extension().string(), worker_environment_};
    complete_replays(record, settings.duration_s);
    execute(plan, record, stop_, settings, options_.extras);
    return member_ ? end_in_cluster(plan, record, settings) : publish(record, options_);
  }

 private:
  results::Node& node() { return probe_.node(); }
  [[nodiscard]] double wait_s() const { return options_.cluster.wait_s.value_or(default_wait_s); }

  void look_at_node() {
    probe_.look(options_.python, worker_environment_);
    if (options_.libraries == LibrarySource::python && worker_environment_.empty() && !stop_.requested()) {
      worker_environment_ = environment_with_wheels(node().python);
      probe_.look(options_.python, worker_environment_);
    }
    if (options_.cluster.node_name) node().hostname = *options_.cluster.node_name;
    devices_ = choose_devices(node(), probe_.knows_gpus() ? options_.devices : std::nullopt);
    if (member_) keep_to_own_share();
  }

  void meet(const std::filesystem::path& path) {
    Card card = make_card(*seat_, report_, devices_);
    if (options_.output && path.filename() == std::filesystem::path(*options_.output).filename())
      card.report_file = std::filesystem::absolute(path);
    if (suite_.fresh_seed && !options_.seed) card.traits["seed"] = "fresh";
    // Most of a time limit is kept for this node's own checks.
    const double arrival_s = std::min(wait_s(), options_.timeout_s.value_or(3 * wait_s()) / 3);
    member_.emplace(*seat_, card, entries_,
                    ClusterLimits{arrival_s, cluster_silence_s * options_.patience,
                                  wait_s() + 10 * cluster_silence_s * options_.patience},
                    stop_);
    report_.cluster = member_->description();
    keep_to_own_share();
  }

  void keep_to_own_share() {
    devices_ = member_->own_share(node(), devices_);
    if (member_->welcome().unlisted_gpus > 0)
      node().host.gpus_of_other_tasks = member_->welcome().unlisted_gpus;
  }

  // Waits for other runs to leave the GPUs. Returns an error if one has not.
  std::vector<Result> take_gpus() {
    if (entries_.back().check->scope == Scope::facts) return {};
    std::vector<std::string> uuids;
    for (const int gpu : devices_) uuids.push_back(node().gpus.at(gpu).identity());
    auto held = locks_.take(uuids);
    if (!held.empty() && options_.busy == BusyPolicy::test) {
      std::cerr << "gpuconform: waiting for another run to leave " << printable(held.front()) << '\n';
      for (const Stopwatch waited; !held.empty() && waited.seconds() < wait_s() && !stop_.requested();
           held = locks_.take(uuids)) {
        locks_.release();  // or two runs could each hold what the other waits for
        wait_for_input({stop_.descriptor()}, 0.05 + 1e-3 * (getpid() % 50));
      }
      if (held.empty()) look_at_node();  // the GPUs were busy
    }
    for (results::Gpu& gpu : node().gpus) {
      if (std::ranges::count(held, gpu.identity()) > 0)
        gpu.other_processes = std::max(gpu.other_processes.value_or(0), 1);
    }
    if (held.empty() || options_.busy == BusyPolicy::skip) return {};
    return {{.check = "stack.lock",
             .message = format("another run of gpuconform is testing {}", held.front()),
             .key = key_of(node(), {}),
             .advice = "Try again when it has ended, or allow more time with --wait."}};
  }

  void complete_replays(Recorder& record, double duration_s) const {
    for (const Entry& entry : entries_) {
      if (entry.check->length == Length::fills_duration)
        record.replay_with(entry.request.id, format("--duration {}s", duration_s));
    }
    if (options_.python.empty()) return;
    const std::string python = "--python " + shell_quoted(options_.python);
    if (options_.libraries == LibrarySource::python)
      return record.replay_with("*", python + " --libraries python");
    for (const char* family : {"stack", "jit", "framework"}) record.replay_with(family, python);
  }

  int end_in_cluster(const Plan& plan, Recorder& record, const Scheduler::Settings& settings) {
    if (member_->welcome().shares_a_gpu) locks_.release();
    member_->check_across(plan, record, settings);
    if (member_->welcome().role == Welcome::Role::helper) {
      const Report report = record.report();
      if (const auto exit_code = member_->leave_to_leader(&report)) {
        std::error_code ignored;
        std::filesystem::remove(record.path(), ignored);
        return *exit_code;
      }
    }
    const int exit_code = publish(record, options_);
    if (member_->welcome().role == Welcome::Role::leader) member_->leave_as_leader(exit_code);
    return exit_code;
  }

  const RunOptions& options_;
  Stop stop_;
  std::optional<Seat> seat_;
  Suite suite_;
  Report report_;
  std::vector<Entry> entries_;
  results::Excuses excuses_;
  Probe probe_;
  Variables worker_environment_;
  std::vector<int> devices_;
  std::optional<Member> member_;
  GpuLocks locks_;
};

}  // namespace

int run(const RunOptions& options, const Product& product) { return Run(options, product).go(); }

}  // namespace gpuconform::harness
