#include "harness/cluster/coordinator.hpp"

#include <ctime>
#include <list>

#include "harness/cluster/group.hpp"
#include "harness/cluster/narrowing.hpp"
#include "harness/cluster/roster.hpp"
#include "harness/cluster/wording.hpp"
#include "results/symptoms.hpp"

namespace gpuconform::harness {
namespace {

using results::Result;
using results::Status;
using enum Letter::Kind;

double thread_cpu_s() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

class Coordinator {
 public:
  Coordinator(const Seat& seat, ClusterLimits limits)
      : seat_(seat), limits_(limits), board_(seat, limits.silence_s) {}

  void coordinate(std::stop_token stop, const std::vector<Request>& requests) {
    stop_ = std::move(stop);
    gather();
    wait_for(ready, all_tasks(&ClusterNode::workers));
    for (const Request& request : requests) check_across(request);
    close();
  }

 private:
  // Handles what the tasks say until `done`.
  void serve(const std::function<bool()>& done) {
    while (!done()) {
      if (stop_.stop_requested()) throw std::runtime_error("task 0 is leaving");
      auto event = board_.next();
      if (!event) continue;
      if (const auto group = group_of_.find(event->rank); group != group_of_.end())
        group->second->handle(*event);
      if (event->letter) file(event->rank, std::move(*event->letter));
    }
  }

  void file(int task, Letter letter) {
    if (letter.kind == hello && roster_.nodes.empty()) cards_[task] = *letter.card;
    if (!cards_.contains(task)) board_.hang_up(task);  // it came too late
    if (!node_of_.contains(task)) return;
    ClusterNode& node = *node_of_.at(task);
    if (letter.kind == ready && !letter.text.empty()) ++unfit_tasks_;
    if (letter.kind == ready && node.left_out.empty()) node.left_out = letter.text;
    if (letter.kind == report) board_.send(node.tasks.front(), letter);
    numbers_[letter.kind][task] = letter.number;
  }

  // Until each has sent such a letter, or gone. Once half have, the rest get as long again, and the usual
  // lag.
  void wait_for(Letter::Kind kind, const std::vector<int>& tasks) {
    const Stopwatch clock;
    std::optional<double> half_s;
    for (const int task : tasks) {
      serve([&] {
        // Those that had nothing to test are early, and say nothing about how long the work takes.
        const std::size_t early = kind == ready ? unfit_tasks_ : 0;
        if (!half_s && 2 * numbers_[kind].size() >= tasks.size() + early) half_s = clock.seconds();
        if (numbers_[kind].contains(task)) return true;
        if (half_s && clock.seconds() > 2 * *half_s + limits_.lag_s) board_.hang_up(task);
        return !board_.is_present(task);
      });
    }
  }

  [[nodiscard]] std::vector<int> all_tasks(std::vector<int> ClusterNode::* which) const {
    std::vector<int> tasks;
    for (const ClusterNode& node : roster_.nodes)
      tasks.insert(tasks.end(), (node.*which).begin(), (node.*which).end());
    return tasks;
  }

  void gather() {
    const Stopwatch waited;
    serve([&] { return std::ssize(cards_) == seat_.size || waited.seconds() > limits_.arrival_s; });
    board_.stop_listening();
    roster_ = make_roster(seat_, cards_);
    for (ClusterNode& node : roster_.nodes) {
      for (const int task : node.tasks) node_of_[task] = &node;
    }
    for (const auto& [task, answer] : roster_.welcomes)
      board_.send(task, {.kind = welcome, .welcome = answer});
  }

  // Those that can still take part.
  Nodes fit_nodes() {
    Nodes nodes;
    for (std::size_t index = 0; index < roster_.nodes.size(); ++index) {
      ClusterNode& node = roster_.nodes[index];
      if (node.left_out.empty() && !is_whole(node)) node.left_out = "it left the job";
      if (node.left_out.empty()) nodes.push_back(index);
    }
    return nodes;
  }

  [[nodiscard]] bool is_whole(const ClusterNode& node) const {
    return std::ranges::all_of(node.workers, [&](int task) { return board_.is_present(task); });
  }

  // All at the same time.
  std::list<Group> run_groups(const Request& request, const std::vector<Nodes>& members) {
    std::list<Group> groups;
    for (const Nodes& nodes : members) {
      std::vector<std::pair<int, int>> ranks;
      for (const std::size_t node : nodes) {
        for (const int task : roster_.nodes[node].workers) ranks.emplace_back(task, numbers_[ready][task]);
      }
      groups.emplace_back(board_, request, ranks,
                          Spread{.nodes = static_cast<int>(nodes.size()),
                                 .shares_a_gpu = roster_.welcomes.begin()->second.shares_a_gpu});
      for (const auto& entry : ranks) group_of_[entry.first] = &groups.back();
    }
    for (Group& group : groups) {
      serve([&] {
        group.drop_laggards(limits_.lag_s);
        return group.finished();
      });
    }
    group_of_.clear();
    return groups;
  }

  void rule(const ClusterNode& node, const Request& request, Status status, const std::string& words) {
    for (const int task : node.workers)
      board_.send(task,
                  {.kind = ruling, .request = request, .result = Result{.status = status, .message = words}});
  }

  void check_across(const Request& request) {
    const Nodes nodes = fit_nodes();
    const bool enough =
        nodes.size() > 1 || (nodes.size() == 1 && roster_.nodes[nodes.front()].workers.size() > 1);
    // Where the job is one task's, its own checks have covered this.
    if (!enough && roster_.missing.empty() && all_tasks(&ClusterNode::workers).size() == 1) return;
    for (const ClusterNode& node : roster_.nodes) {
      if (!node.left_out.empty()) {
        rule(node, request, Status::error, "this node is left out, since " + node.left_out);
      } else if (!enough || hopeless_) {
        rule(node, request, Status::error,
             hopeless_ ? "no two nodes work together" : "no other node can take part");
      }
    }
    if (!enough || hopeless_) return;

    const Group group = run_groups(request, {nodes}).front();
    if (group.status() == Status::fail) {
      assign_blame(request, nodes, group);
      return;
    }
    const bool tested = group.status() != Status::error;
    const std::string words = tested ? "" : first_finding(group);
    for (const std::size_t node : nodes)
      rule(roster_.nodes[node], request, tested ? Status::pass : Status::error, words);
  }

  // The worst result, and of those one that no other rank caused.
  [[nodiscard]] std::string first_finding(const Group& group) const {
    const auto& [task, worst] = *std::ranges::max_element(group.results(), {}, [&](const auto& entry) {
      const Result& found = entry.second;
      return std::tuple(found.status, results::broke_down(found),
                        !found.has_symptom(results::symptom::abandoned), !board_.is_present(entry.first));
    });
    return format("on {}, {}", node_of_.at(task)->name, worst.message);
  }

  // Nodes whose workers broke down, or the only node whose answers were wrong while all others' were right.
  [[nodiscard]] Nodes plainly_guilty(const Group& group) const {
    std::set<std::size_t> broken;
    std::set<std::size_t> not_right;
    bool all_ended = true;
    for (const auto& [task, found] : group.results()) {
      const auto node = static_cast<std::size_t>(node_of_.at(task) - roster_.nodes.data());
      if (results::broke_down(found)) broken.insert(node);
      if (found.status >= Status::error) not_right.insert(node);
      all_ended = all_ended && !results::ended_early(found);
    }
    if (all_ended && not_right.size() == 1) broken = not_right;
    return {broken.begin(), broken.end()};
  }

  void assign_blame(const Request& request, const Nodes& nodes, const Group& group) {
    Nodes blamed = nodes.size() == 1 ? nodes : plainly_guilty(group);
    std::string words = format("{} to blame", names_of(roster_, blamed));
    // Where most break down together, the cause is not in any one of them.
    if (blamed.empty() || (nodes.size() > 1 && 2 * blamed.size() > nodes.size())) {
      const Narrowing narrowing = narrow_down(request, nodes);
      blamed = narrowing.blamed();
      words = conclusion(roster_, narrowing, nodes.size());
      hopeless_ = !narrowing.any_pair_passed() && !narrowing.failed_links().empty();
    }
    words = format("{}; {}", first_finding(group), words);
    const std::set<std::size_t> is_blamed(blamed.begin(), blamed.end());
    for (const std::size_t node : nodes) {
      rule(roster_.nodes[node], request, is_blamed.contains(node) ? Status::fail : Status::error, words);
      if (is_blamed.contains(node)) roster_.nodes[node].left_out = "it failed " + request.id;
    }
  }

  Narrowing narrow_down(const Request& request, const Nodes& nodes) {
    Narrowing narrowing(nodes);
    for (auto pairs = narrowing.next_round(); !pairs.empty(); pairs = narrowing.next_round()) {
      std::vector<Nodes> members;
      for (const auto& [first, second] : pairs) members.push_back({first, second});
      for (auto pair = pairs.begin(); const Group& group : run_groups(request, members))
        narrowing.record(*pair++, group.status());
    }
    return narrowing;
  }

  [[nodiscard]] Letter closing_letter() const {
    std::vector<std::string> gone;
    for (const ClusterNode& node : roster_.nodes) {
      if (!is_whole(node)) gone.push_back(node.name);
    }
    Outcome outcome = judge_meeting(roster_, seat_.meeting_point, limits_.arrival_s, gone);
    outcome.measure(
        {"coordinator_traffic", "B", results::Better::neither, static_cast<double>(board_.bytes())});
    outcome.measure({"coordinator_cpu_time", "s", results::Better::neither, thread_cpu_s()});
    return {.kind = closing, .result = outcome.result()};
  }

  // Launchers end all tasks when one exits with an error, so none leaves before every report is saved.
  void close() {
    std::vector<int> helpers;
    std::vector<int> leaders;
    for (const ClusterNode& node : roster_.nodes) {
      leaders.push_back(node.tasks.front());
      helpers.insert(helpers.end(), node.workers.begin() + 1, node.workers.end());
    }
    Letter last = closing_letter();
    for (const int task : helpers) board_.send(task, last);
    wait_for(report, helpers);
    last = closing_letter();  // a helper may have gone without its report
    for (const int task : leaders) board_.send(task, last);
    wait_for(saved, leaders);
    const auto dismiss = [&](int task) {
      const auto code = numbers_[saved].find(node_of_.at(task)->tasks.front());
      board_.send(task, {.kind = goodbye, .number = code == numbers_[saved].end() ? -1 : code->second});
    };
    // Task 0 goes last, since it takes this thread with it.
    auto tasks = all_tasks(&ClusterNode::tasks);
    std::ranges::reverse(tasks);
    std::ranges::for_each(tasks, dismiss);
    serve([] { return false; });
  }

  Seat seat_;
  ClusterLimits limits_;
  Switchboard board_;
  std::stop_token stop_;
  std::map<int, Card> cards_;
  Roster roster_;
  std::map<int, ClusterNode*> node_of_;
  std::map<int, Group*> group_of_;
  std::map<Letter::Kind, std::map<int, int>> numbers_;  // of each task's last letter of each kind
  std::size_t unfit_tasks_ = 0;
  bool hopeless_ = false;
};

}  // namespace

std::jthread start_coordinator(const Seat& seat, std::vector<Request> requests, ClusterLimits limits) {
  return std::jthread([coordinator = std::make_unique<Coordinator>(seat, limits),
                       requests = std::move(requests)](std::stop_token stop) mutable {
    try {
      coordinator->coordinate(std::move(stop), requests);
    } catch (const std::exception&) {
      coordinator.reset();  // the tasks see their connections close, and report that
    }
  });
}

}  // namespace gpuconform::harness
