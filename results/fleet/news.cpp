#include "results/fleet/news.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "support/text.hpp"

namespace gpuconform::results {
namespace {

// A finding on one host. It stays the same finding while its numbers change.
struct Item {
  Headline headline;
  std::string subject;
  std::string event;  // if this changes, it is news again

  [[nodiscard]] auto identity() const { return std::tie(headline.kind, headline.hosts, subject); }
};

std::string on_gpu(const Place& place) { return place.gpu ? format(" on GPU {}", *place.gpu) : ""; }
std::string name_of(const Place& place) { return place.uuid.empty() ? on_gpu(place) : place.uuid; }

std::string ranking_text(const Ranking& ranking) { return change_text(ranking.measure, ranking.ratio); }

std::string trend_text(const Trend& trend) {
  return format("{} {} {}{}{}", change_text(trend.worst.measure, trend.ratio),
                trend.shape == Trend::Shape::step ? "on" : "since", trend.date,
                trend.changes.empty() ? "" : ", with ", changes_text(trend.changes));
}

std::vector<Item> items_of(const Fleet& fleet) {
  using enum Status;
  std::vector<Item> items;
  const auto add = [&](Status status, const char* kind, const std::string& host, const std::string& text,
                       const std::string& subject = "", const std::string& event = "") {
    items.push_back({{kind, {host}, text, status}, subject, event});
  };
  for (const Failure& of : fleet.failures) add(fail, "failure", of.place.host, of.trouble, name_of(of.place));
  for (const Failure& of : fleet.recurring)
    add(fail, "wrong again", of.place.host, of.trouble, name_of(of.place), of.dates.back());
  for (const LostGpu& of : fleet.lost)
    add(fail, "lost GPU", of.place.host, format("GPU {}", *of.place.gpu), name_of(of.place));
  for (const FleetEntry& of : fleet.slow)
    add(fail, "slow", of.host, ranking_text(*of.ranking) + on_gpu(of), name_of(of));
  for (const SlowStack& of : fleet.slow_stacks) {
    for (const std::string& host : of.hosts)
      add(fail, "slow stack", host,
          format("{}, with {}", ranking_text(of.worst), changes_text(of.differences)));
  }
  for (const Trend& of : fleet.trends) {
    const bool is_fresh = of.shape == Trend::Shape::step && of.date == of.worst.dates.back();
    for (const Place& place : of.places)
      add(fail, "lost speed", place.host, trend_text(of), "", is_fresh ? of.date : "");
  }
  for (const ConfigOutlier& of : fleet.config_outliers) {
    for (const std::string& host : of.hosts)
      add(fail, "odd stack", host, format("{} is {}, not {}", of.fact, of.value, of.usual), of.fact);
  }
  for (const UnhealthyNode& of : fleet.unhealthy) {
    if (of.verdict == Verdict::incomplete) add(error, "incomplete", of.host, of.trouble);
  }
  for (const MissingHost& of : fleet.missing) add(error, "no report", of.host, "");
  for (const GrowingCounter& of : fleet.counters) {
    add(warn, "error count", of.place.host,
        format("{}{} has risen to {}", of.counter, on_gpu(of.place), of.value),
        of.counter + name_of(of.place), format("{} {}", of.date, of.value));
  }
  for (const Warning& of : fleet.warnings) {
    for (const std::string& host : of.hosts)
      add(warn, "warning", host, format("{}: {}", of.check, of.message), of.check);
  }
  return items;
}

// Those of `items` for which `others` has none that is the same.
std::vector<Headline> missing_from(std::vector<Item> others, const std::vector<Item>& items,
                                   const auto& is_same) {
  std::ranges::sort(others, {}, &Item::identity);
  std::vector<Headline> headlines;
  std::map<std::pair<std::string, std::string>, std::size_t> rows;
  for (const Item& item : items) {
    const auto alike = std::ranges::equal_range(others, item.identity(), {}, &Item::identity);
    if (std::ranges::any_of(alike, [&](const Item& other) { return is_same(item, other); })) continue;
    const auto [row, is_new] = rows.try_emplace({item.headline.kind, item.headline.text}, headlines.size());
    if (is_new) headlines.push_back(item.headline);
    std::vector<std::string>& hosts = headlines[row->second].hosts;
    if (hosts.back() != item.headline.hosts.front()) hosts.push_back(item.headline.hosts.front());
  }
  return headlines;
}

}  // namespace

News news_between(const Fleet& before, const Fleet& now) {
  const std::vector<Item> old_items = items_of(before);
  const std::vector<Item> new_items = items_of(now);
  const auto is_old = [](const Item& item, const Item& old) {
    return item.event.empty() || item.event == old.event;
  };
  return {missing_from(old_items, new_items, is_old),
          missing_from(new_items, old_items, [](const Item&, const Item&) { return true; })};
}

std::string change_text(double ratio) { return format("{:+.1f}%", 100 * (ratio - 1)); }

std::string change_text(const MetricKey& measure, double ratio) {
  return format("{} {}", measure_text(measure), change_text(ratio));
}

}  // namespace gpuconform::results
