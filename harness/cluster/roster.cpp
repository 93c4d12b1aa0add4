#include "harness/cluster/roster.hpp"

#include <set>

namespace gpuconform::harness {
namespace {

std::vector<ClusterNode> nodes_of(const std::map<int, Card>& cards) {
  std::vector<ClusterNode> nodes;
  std::map<std::string, std::size_t> positions;
  for (const auto& [rank, card] : cards) {
    const auto [position, is_new] = positions.emplace(card.node, nodes.size());
    if (is_new) nodes.push_back({card.node});
    nodes[position->second].tasks.push_back(rank);
  }
  return nodes;
}

void share_out(ClusterNode& node, const std::map<int, Card>& cards, std::map<int, Welcome>& welcomes) {
  std::set<std::string> listed;
  std::set<std::string> taken;
  for (const int task : node.tasks)
    listed.insert(cards.at(task).listed_gpus.begin(), cards.at(task).listed_gpus.end());
  for (const int task : node.tasks) {
    Welcome& welcome = welcomes[task];
    for (const std::string& gpu : cards.at(task).usable_gpus) {
      if (taken.insert(gpu).second) welcome.gpus.push_back(gpu);
    }
    welcome.unlisted_gpus = static_cast<int>(std::ssize(listed) - std::ssize(cards.at(task).listed_gpus));
    // One that can use no GPU at all must say why.
    const bool is_spare = welcome.gpus.empty() && !cards.at(task).usable_gpus.empty();
    if (task != node.tasks.front()) welcome.role = is_spare ? Welcome::Role::follower : Welcome::Role::helper;
    if (welcome.role != Welcome::Role::follower) node.workers.push_back(task);
  }
}

std::vector<std::string> missing_of(const Seat& seat, const std::map<int, Card>& cards) {
  std::set<std::string> present;
  for (const auto& [rank, card] : cards) present.insert(card.launchers_node);
  std::vector<std::string> missing;
  std::ranges::copy_if(seat.all_nodes, std::back_inserter(missing),
                       [&](const auto& name) { return !present.contains(name); });
  if (!missing.empty()) return missing;
  for (int rank = 0; rank < seat.size; ++rank) {
    if (!cards.contains(rank)) missing.push_back(format("task {}", rank));
  }
  return missing;
}

// The most common value is taken for the right one, and of equally common ones the first.
void compare(const std::string& trait, const std::map<int, Card>& cards, Roster& roster) {
  std::map<std::string, std::vector<ClusterNode*>> by_value;
  for (ClusterNode& node : roster.nodes) {
    const auto& traits = cards.at(node.tasks.front()).traits;
    if (traits.contains(trait)) by_value[traits.at(trait)].push_back(&node);
  }
  const auto usual = std::ranges::max_element(by_value, {}, [](const auto& entry) {
    return std::pair(entry.second.size(), -entry.second.front()->tasks.front());
  });
  for (const auto& [value, nodes] : by_value) {
    if (value == usual->first) continue;
    std::vector<std::string> names;
    for (ClusterNode* node : nodes) {
      names.push_back(node->name);
      // NCCL refuses a peer of another version, and so might we.
      if (trait == "NCCL" || trait == "gpuconform")
        node->left_out = format("it has {} {}, not {}", trait, value, usual->first);
    }
    roster.differences.push_back(
        format("{} {}, not {}, on {}", trait, value, usual->first, first_few(names, most_listed)));
  }
}

}  // namespace

Roster make_roster(const Seat& seat, const std::map<int, Card>& cards) {
  Roster roster{.nodes = nodes_of(cards), .missing = missing_of(seat, cards)};
  std::set<std::string> traits;
  std::map<std::string, int> writers;
  std::set<std::string> gpus;
  bool shares_a_gpu = false;
  for (ClusterNode& node : roster.nodes) {
    share_out(node, cards, roster.welcomes);
    for (const auto& trait : cards.at(node.tasks.front()).traits) traits.insert(trait.first);
    ++writers[cards.at(node.tasks.front()).report_file];
    for (const int task : node.workers) {
      for (const std::string& gpu : roster.welcomes[task].gpus)
        shares_a_gpu = !gpus.insert(gpu).second || shares_a_gpu;
    }
  }
  for (auto& [task, welcome] : roster.welcomes) {
    const std::string& file = cards.at(task).report_file;
    welcome.nodes = static_cast<int>(roster.nodes.size());
    welcome.shares_a_gpu = shares_a_gpu;
    welcome.shares_report_file = !file.empty() && writers[file] > 1;
  }
  for (const std::string& trait : traits) compare(trait, cards, roster);
  return roster;
}

}  // namespace gpuconform::harness
