#include <fcntl.h>
#include <sys/stat.h>

#include <cmath>
#include <csignal>
#include <fstream>
#include <set>
#include <thread>

#include "harness/workers/worker.hpp"
#include "testing/locations.hpp"
#include "testing/matchers.hpp"
#include "testing/session.hpp"

namespace gpuconform::harness {
namespace {

using results::Status;
using results::Verdict;
using testing::Session;
using Words = std::vector<std::string>;

Session run(const std::string& arguments, int gpus = 1) {
  return {testing::misbehaving(), "run --patience 0.25 " + arguments, {{"TEST_GPUS", std::to_string(gpus)}}};
}

Scalar pid_of(const results::Result& result) { return result.evidence.at(0).at("pid"); }

bool is_running(const std::string& pid) {
  std::string line;
  std::getline(std::ifstream("/proc/" + pid + "/stat"), line);
  return !line.empty() && line.find(") Z") == std::string::npos;
}

// Two workers that wait, alive and well, for a third that never comes.
struct EndlessRun {
  testing::Scratch meeting;
  Session session;

  explicit EndlessRun(const std::string& arguments)
      : session(run(
            format(
                "--check test.a_single/one --check test.meeting --check zzz --set count=3 --set folder={} {}",
                shell_quoted(meeting.path().string()), arguments),
            2)) {
    REQUIRE(testing::eventually([&] { return workers().size() == 2; }));
  }

  [[nodiscard]] Words workers() const {
    Words pids;
    for (const auto& entry : std::filesystem::directory_iterator(meeting.path()))
      pids.push_back(entry.path().filename());
    return pids;
  }
  [[nodiscard]] bool workers_go() const {
    return testing::eventually([&] { return std::ranges::none_of(workers(), is_running); });
  }
};

TEST_CASE("Under MPS, a worker's GPU work is ended through the daemon before the worker is killed") {
  const testing::Scratch folder;
  const Process server({{folder.write_program("nvidia-cuda-mps-server", "#!/bin/sh\nsleep 600; :")}});
  static_cast<void>(folder.write("control", ""));
  // Its clients are the run's workers, and one process of someone else's.
  static_cast<void>(folder.write_program("nvidia-cuda-mps-control", format(R"(#!/bin/sh
read -r command server client
case $command in
get_server_list) echo {0} ;;
get_client_list) echo {0}; grep -ls "^MPS_TEST={0}" -z /proc/[0-9]*/environ | cut -d / -f 3 | xargs -I @ grep -ls worker /proc/@/cmdline | cut -d / -f 3 ;;
terminate_client) kill -0 "$client" && echo "$client" >>"$CUDA_MPS_PIPE_DIRECTORY/ended" ;;
esac)",
                                                                           server.pid())));
  const std::string probe = GENERATE("", "hang");
  Session session(testing::misbehaving(),
                  "run --check test.a_single/one --set how=hang " +
                      std::string(GENERATE("--patience 0.25", "--timeout 2s")),
                  {{"CUDA_MPS_PIPE_DIRECTORY", folder.path()},
                   {"MPS_TEST", std::to_string(server.pid())},
                   {"TEST_PROBE", probe},
                   {"PATH", format("{}:{}", folder.path().string(), environment_variable("PATH"))}});
  CHECK(session.exit_code() != 0);
  std::ifstream log(folder.path() / "ended");
  const std::vector<pid_t> ended(std::istream_iterator<pid_t>(log), {});
  CHECK_FALSE(ended.empty());
  CHECK(std::ranges::count(ended, server.pid()) == 0);
}

TEST_CASE("A lost worker becomes a failure with its last output, and the other checks and GPUs go on") {
  const auto [how, symptom, message] = GENERATE(table<std::string, std::string, std::string>({
      {"crash", "crash", "signal 6"},
      {"exit", "crash", "exited with code 0"},
      {"hang", "hang", "no progress"},
      {"stop", "stopped", "no progress"},
      {"garbage", "garbage", "not JSON"},
      {"nonsense", "garbage", "out of place"},
  }));
  CAPTURE(how);
  Session session = run("--set culprit=1 --set how=" + how, 2);
  CHECK(session.exit_code() == 1);
  const auto results = session.results("test.a_single");
  REQUIRE(results.size() == 2);
  CHECK(results[0].status == Status::pass);
  CHECK(results[1].status == Status::fail);
  CHECK(results[1].devices == std::vector{1});
  CHECK(results[1].symptoms == Words{symptom});
  CHECK_THAT(results[1].message, mentions(message));
  CHECK_THAT(results[1].output, mentions("last words"));
  CHECK(std::ranges::count(session.results("zzz"), Status::pass, &results::Result::status) == 2);
  CHECK_THAT(session.out(), mentions("last words") && !mentions("\x1b"));
}

TEST_CASE("A worker is replaced after a sticky error, and kept after a wrong answer") {
  Session sticky = run("--set how=sticky");
  CHECK(pid_of(sticky.results("test.a_single").at(0)) != pid_of(sticky.results("zzz").at(0)));
  Session wrong = run("--set how=wrong");
  CHECK(pid_of(wrong.results("test.a_single").at(0)) == pid_of(wrong.results("zzz").at(0)));
}

TEST_CASE("A check that throws or judges nothing is an error, and much output is harmless") {
  CHECK(run("--set how=throw").results("test.a_single").at(0).status == Status::error);
  CHECK(run("--set how=silent").exit_code() == 2);
  CHECK(run("--set how=noisy").exit_code() == 0);
}

TEST_CASE("A family that keeps hanging is given up, and the next one still runs") {
  Session session = run("--check test.a_single --check zzz --set how=hang");
  const auto results = session.results("test");
  CHECK(results.at(1).status == Status::fail);
  CHECK(results.at(2).status == Status::error);
  CHECK_THAT(results.at(2).message, mentions("keep hanging"));
  CHECK(session.results("zzz").at(0).status == Status::pass);
}

TEST_CASE("GPUs are tested at the same time") {
  const testing::Scratch meeting;
  CHECK(run("--check test.meeting --timeout 60s --set count=4 --set folder=" +
                shell_quoted(meeting.path().string()),
            4)
            .exit_code() == 0);
}

TEST_CASE("A path that is not UTF-8 reaches the worker unchanged") {
  const testing::Scratch scratch;
  const auto folder = scratch.write("caf\xe9/first", "").parent_path();
  CHECK(run("--check test.meeting --set folder=" + shell_quoted(folder.string())).exit_code() == 0);
}

TEST_CASE("Collectives run on every count of ranks, also on one GPU") {
  Session session = run("--check test.group --check zzz --devices 0,0,0");
  const auto groups = session.results("test.group");
  REQUIRE(groups.size() == 3);
  CHECK(groups[2].message == "0 to 2");
  CHECK(groups[2].devices == std::vector{0, 0, 0});
  CHECK(groups[2].evidence.at(0).at("host_id") == Scalar("gpuconform-0"));
  CHECK(groups[2].replay == "gpuconform run --check test.group --devices 0,0,0 --seed 1 --set ranks=3");
  CHECK(session.results("zzz").size() == 1);
}

TEST_CASE("The rank that goes wrong is named, not those that wait for it") {
  const std::string how = GENERATE("crash", "exit", "hang", "stop", "wrong", "sticky");
  CAPTURE(how);
  Session session = run("--check test.group --check zzz --set ranks=3 --set culprit=2 --set how=" + how, 3);
  const auto group = session.results("test.group").at(0);
  CHECK(group.status == Status::fail);
  CHECK_THAT(group.message, Catch::Matchers::StartsWith("rank 2 (GPU 2): "));
  CHECK(std::ranges::count(session.results("zzz"), Status::pass, &results::Result::status) == 3);
}

TEST_CASE("Among ranks that are stuck in a library, only the one that holds the others up is named") {
  const auto [how, start] =
      GENERATE(table<std::string, std::string>({{"hang", "rank 2 (GPU 0): the worker hung"},
                                                {"stop", "rank 2 (GPU 0): the worker was stopped"},
                                                {"silent", "several ranks are stuck"}}));
  Session session = run("--check test.stuck --devices 0,0,0 --set ranks=3 --set culprit=2 --set how=" + how);
  CHECK(session.exit_code() == 1);
  CHECK_THAT(session.results("test").at(0).message, Catch::Matchers::StartsWith(start));
}

TEST_CASE("A group that fails is narrowed down to a GPU or a pair") {
  const auto [gpus, bad, words] = GENERATE(table<int, std::string, std::string>({
      {8, "5", "smaller groups point at GPU 5"},
      {8, "2,6", "smaller groups point at the link of GPUs 2 and 6"},
      {2, "1", "smaller groups point at GPU 1"},
      {2, "0,1", "smaller groups point at the link of GPUs 0 and 1"},
      {4, "0-2", "no smaller group shows it"},
  }));
  const auto results = run("--check test.linked --set ranks=1,2,N --set bad=" + bad, gpus).results("test");
  CHECK_THAT(results.back().message, Catch::Matchers::EndsWith(words));
}

TEST_CASE("A wrong answer that turns up while a slow group is narrowed down fails the node") {
  CHECK(Session(testing::misbehaving(), "run --check test.linked --set ranks=4 --set bad=1,2",
                {{"TEST_GPUS", "4"}, {"TEST_SLOW", "always"}})
            .exit_code() == 1);
}

TEST_CASE("A rank that could not be tested does not become a failure through its peers") {
  Session session = run("--check test.starved --set ranks=3", 3);
  CHECK(session.exit_code() == 2);
  CHECK_THAT(session.results("test").at(0).message, mentions("no memory"));
}

TEST_CASE("The kernel's count of kills for lack of memory is read, where it has one") {
  const testing::Scratch scratch;
  CHECK(kills_for_memory(scratch.write("vmstat", "pgfault 9\noom_kill 3\nnuma_hit 1\n")) == 3);
  CHECK(kills_for_memory(scratch.path() / "none") == 0);
}

TEST_CASE("A worker that a person, a scheduler or a lack of memory ended does not fail the node") {
  const auto status_after = [](int signal, int kills_for_memory) {
    Process process({{"/bin/sh", "-c", format("ulimit -c 0; kill -{} $$", signal)}});
    REQUIRE(process.wait(60));
    return crash_of(process, kills_for_memory).status;
  };
  CHECK(status_after(SIGTERM, 0) == Status::error);
  CHECK(status_after(SIGKILL, 1) == Status::error);
  CHECK(status_after(SIGKILL, 0) == Status::fail);
  CHECK(status_after(SIGSEGV, 1) == Status::fail);
}

TEST_CASE("A check of all GPUs has one process, which is then replaced") {
  Session session = run("--check test.a_single/one --check test.whole --check zzz --devices 1,0,0", 2);
  const auto whole = session.results("test.whole");
  REQUIRE(whole.size() == 1);
  CHECK(whole[0].message == "1+0+0");
  for (const auto& later : session.results("zzz")) CHECK(pid_of(later) != pid_of(whole[0]));
  CHECK(session.exit_code() == 0);
}

TEST_CASE("GPUs that run together have a result each, and outlive a lost one, whose checkpoint is kept") {
  Session session = run("--check test.together --duration 1h --set culprit=1 --set how=crash", 3);
  const auto results = session.results("test.together");
  REQUIRE(results.size() == 3);
  CHECK(results[1].status == Status::fail);
  CHECK(results[1].devices == std::vector{1});
  CHECK(results[1].metrics.at(0).value > 3000);
  CHECK_THAT(results[1].replay, mentions("--duration 3600s"));
  CHECK(results[2].status == Status::pass);
  CHECK(results[2].evidence.at(1).contains("alone"));
}

TEST_CASE("Of two burns the first gets half of the duration, and the second what is left") {
  const testing::Scratch folder;
  const auto suite = folder.write("two.json", R"({"format_version": 1, "name": "two", "checks": [
      {"check": "test.together"}, {"check": "test.together", "set": {"culprit": 1}}]})");
  std::set<long> minutes;
  for (const auto& result : run("--duration 1h --suite " + shell_quoted(suite.string())).results("test"))
    minutes.insert(std::lround(result.metrics.at(0).value / 600) * 10);
  CHECK(minutes == std::set<long>{30, 60});
}

TEST_CASE("A GPU that hangs in a burn fails, though another has left before") {
  const auto results = run("--check test.together --set how=throw", 3).results("test");
  CHECK(results.at(0).status == Status::error);
  CHECK(results.at(2).status == Status::fail);
}

TEST_CASE("A probe that crashes or hangs fails the node and keeps the facts so far") {
  Session session(testing::misbehaving(), "run --patience 0.2", {{"TEST_PROBE", GENERATE("crash", "hang")}});
  CHECK(session.exit_code() == 1);
  CHECK(session.results("stack.probe").at(0).status == Status::fail);
  CHECK(session.report().node.driver.version == "580.1");
}

TEST_CASE("A signal stops the workers, and the report so far is written") {
  EndlessRun endless("");
  kill(endless.session.pid(), GENERATE(SIGINT, SIGTERM));
  CHECK(endless.session.exit_code() == 2);
  CHECK(endless.session.report().verdict == Verdict::incomplete);
  CHECK(endless.session.results("test.a_single").at(0).status == Status::pass);
  CHECK_THAT(endless.session.results("test.meeting").at(0).message, mentions("interrupted by SIG"));
  CHECK(endless.session.results("zzz").at(0).status == Status::error);
  CHECK(endless.workers_go());
}

TEST_CASE("A signal ends a doctor that waits for its text") {
  const testing::Scratch folder;
  const std::string fifo = folder.path() / "text";
  REQUIRE(mkfifo(fifo.c_str(), 0600) == 0);
  Session session(testing::misbehaving(), "doctor --from " + shell_quoted(fifo));
  int writer = -1;  // it opens only once there is a reader
  REQUIRE(testing::eventually([&] {
    writer = open(fifo.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    return writer >= 0;
  }));
  {
    const Descriptor text(writer, "open");
    kill(session.pid(), SIGTERM);
  }
  CHECK(session.exit_code() == -1);
}

TEST_CASE("An interrupted run that had failed stays failed") {
  EndlessRun endless("--set how=wrong");
  kill(endless.session.pid(), SIGTERM);
  CHECK(endless.session.exit_code() == 1);
}

TEST_CASE("The timeout ends a run, even while the driver hangs") {
  Session session(testing::misbehaving(), "run --timeout 500ms --devices 0", {{"TEST_PROBE", "hang"}});
  CHECK(session.exit_code() == 2);
  CHECK_THAT(session.results("stack.probe").at(0).message, mentions("timeout"));
  CHECK(run("--check test.a_single --set how=hang --timeout 1s").report().verdict == Verdict::incomplete);
}

TEST_CASE("Killing the launcher leaves no worker, and a checkpoint that is no pass") {
  EndlessRun endless("--output report.json");
  REQUIRE(
      testing::eventually([&] { return std::filesystem::exists(endless.session.folder() / "report.json"); }));
  kill(endless.session.pid(), SIGKILL);
  CHECK(endless.workers_go());
  CHECK(endless.session.report().verdict == Verdict::incomplete);
}

TEST_CASE("If the report cannot be written at the end, the results are still printed") {
  EndlessRun endless("--output gone/report.json");
  std::filesystem::remove_all(endless.session.folder() / "gone");
  endless.meeting.write("the third", "");
  CHECK(endless.session.exit_code() == 2);
  CHECK_THAT(endless.session.out(), mentions("test.meeting") && mentions("PASS"));
  CHECK_THAT(endless.session.err(), mentions("cannot write"));
}

TEST_CASE("A long gap between a watchdog's looks is not counted, and wipes out nothing before it") {
  Process silent(Command{{"sleep", "600"}});
  const auto pause = [](double seconds) {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  };
  Watchdog watchdog(silent.pid(), 0.5);
  pause(2);
  REQUIRE(watchdog.expired());
  pause(5.1);
  CHECK_FALSE(watchdog.expired());
  pause(0.06);
  CHECK(watchdog.expired());
}

}  // namespace
}  // namespace gpuconform::harness
