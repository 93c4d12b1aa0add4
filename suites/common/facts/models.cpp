#include "suites/common/facts/models.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <string>

#include "support/text.hpp"

namespace gpuconform::suites {
namespace {

bool is_in_word(unsigned char letter) { return std::isalnum(letter) != 0; }

// " nvidia a100 sxm4 40gb ".
std::string as_words(std::string_view name) {
  std::string words = lower_case(name);
  std::ranges::replace_if(words, [](char letter) { return !is_in_word(letter); }, ' ');
  return ' ' + words + ' ';
}

std::string words_of(const results::Gpu& gpu) {
  constexpr std::size_t longest_name = 100;
  std::string_view name = std::string_view(gpu.name).substr(0, longest_name);
  // nvidia-smi's table may cut A100 to "A10...".
  if (name.ends_with("...")) {
    name.remove_suffix(3);
    while (!name.empty() && is_in_word(name.back())) name.remove_suffix(1);
  }
  return as_words(name);
}

bool has_words(const results::Gpu& gpu, std::string_view words) {
  return words_of(gpu).find(as_words(trim(words))) != std::string::npos;
}

}  // namespace

bool is_named(const results::Gpu& gpu, std::span<const std::string> names) {
  return std::ranges::any_of(names, [&](const std::string& name) { return has_words(gpu, name); });
}

const GpuModel& model_of(const results::Gpu& gpu) {
  static const GpuModel unlisted;
  const std::string words = words_of(gpu);
  const auto& models = compatibility().models;
  const auto found = std::ranges::find_if(models, [&](const GpuModel& model) {
    return std::ranges::any_of(model.names, [&](const std::string& name) {
      return fnmatch(format("* {} *", name).c_str(), words.c_str(), 0) == 0;
    });
  });
  return found == models.end() ? unlisted : *found;
}

std::vector<const results::Gpu*> siblings_of(const results::Gpu& gpu, const results::Node& node) {
  std::vector<const results::Gpu*> siblings;
  for (const results::Gpu& other : node.gpus) {
    if (&other == &gpu || (other.name == gpu.name && !gpu.name.empty())) siblings.push_back(&other);
  }
  return siblings;
}

bool is_laptop(const results::Gpu& gpu) { return has_words(gpu, "laptop") || has_words(gpu, "design"); }

bool is_consumer(const results::Gpu& gpu) {
  return has_words(gpu, "geforce") || has_words(gpu, "titan") || is_laptop(gpu);
}

std::optional<bool> is_virtual(const results::Gpu& gpu, const results::Node& node) {
  if (node.host.virtual_machine == true || gpu.virtualization.empty()) return node.host.virtual_machine;
  return gpu.virtualization != "none";
}

}  // namespace gpuconform::suites
