#include "harness/commands/stored_reports.hpp"

#include <unistd.h>

#include <iostream>
#include <memory>

#include "harness/commands/shared_options.hpp"
#include "harness/run/progress.hpp"
#include "results/attachments.hpp"
#include "results/fleet/cache.hpp"
#include "results/formats/diff_fleet.hpp"
#include "results/formats/exports.hpp"
#include "results/report_json.hpp"
#include "results/store.hpp"
#include "support/files.hpp"
#include "support/hostlist.hpp"

namespace gpuconform::harness {
namespace {

bool is_report(const std::filesystem::path& file) try {
  if (!std::filesystem::is_regular_file(file)) return false;
  results::read_report(file);
  return true;
} catch (const BadInput&) {
  return false;
}

// Standard output, or the file of --output.
class Destination {
 public:
  Option as_option() {
    return option("--output", "FILE", "Replace this file atomically, instead of printing",
                  [this](const std::string& file) { file_ = writable("--output", file); });
  }

  [[nodiscard]] results::Colour colour() const {
    return file_ ? results::Colour::off : colour_of(STDOUT_FILENO);
  }

  void refuse_to_replace(const std::vector<std::filesystem::path>& inputs) const {
    if (!file_) return;
    const auto is_output = [&](const auto& path) {
      std::error_code either_is_missing;
      return std::filesystem::equivalent(*file_, path, either_is_missing);
    };
    // A folder may hold an earlier output too, which is there to be replaced.
    if (std::ranges::any_of(inputs, is_output) ||
        (is_report(*file_) && std::ranges::any_of(results::report_files(inputs), is_output)))
      throw BadInput(format("--output would replace the report {}", file_->string()));
  }

  [[nodiscard]] std::string extension() const { return file_ ? lower_case(file_->extension().string()) : ""; }

  void send(const std::string& content) const {
    if (file_) {
      write_atomically(*file_, content);
    } else {
      std::cout << content;
    }
  }

 private:
  std::optional<std::filesystem::path> file_;
};

// Empty if it stands for no format.
std::string format_for(const std::string& extension) {
  if (extension == ".json") return "json";
  const auto* found = std::ranges::find(results::exports, extension == ".htm" ? ".html" : extension,
                                        &results::Export::extension);
  return found == results::exports.end() ? "" : found->name;
}

struct Choices {
  std::vector<std::filesystem::path> paths;
  std::vector<results::Tolerance> tolerances;
  Words formats;
  std::optional<std::size_t> given_format;
  results::Detail detail = results::Detail::summary;
  Destination destination;

  Option format_option(Words choices) {
    formats = std::move(choices);
    return one_of("--format", formats, "What to print (default: by the name of --output, or text)",
                  given_format);
  }

  [[nodiscard]] std::string view() const {
    if (given_format) return formats.at(*given_format);
    std::string implied = format_for(destination.extension());
    if (implied.empty()) return "text";
    if (std::ranges::count(formats, implied) == 0)
      throw BadInput(format("this command writes no {} file; choose --format {}", destination.extension(),
                            join(formats, "|")));
    return implied;
  }

  Option path(std::string name, std::string help) {
    return option(std::move(name), "", std::move(help),
                  [this](const std::string& word) { paths.emplace_back(word); });
  }
};

// A diff or a fleet. Returns the exit code.
template <class Judgement>
int show(const Judgement& judgement, const Choices& chosen) {
  chosen.destination.refuse_to_replace(chosen.paths);
  const auto render = [&] {
    if constexpr (std::is_same_v<Judgement, results::Fleet>) {
      if (chosen.view() == "csv") return to_csv(judgement);
    }
    if (chosen.view() == "json") return to_json(judgement);
    const results::Document document = document_of(judgement);
    if (chosen.view() == "text") return to_text(document, chosen.destination.colour());
    return chosen.view() == "html" ? to_html(document) : to_markdown(document);
  };
  chosen.destination.send(render());
  for (const std::string& damage : judgement.damage) std::cerr << "gpuconform: " << printable(damage) << '\n';
  return static_cast<int>(judgement.verdict);
}

Subcommand diff_command(const Application& application) {
  const auto chosen = std::make_shared<Choices>();
  return {"diff",
          "Say what changed between two runs, and exit 1 on a regression",
          {chosen->path("OLD", "A report, or a folder of reports"),
           chosen->path("NEW", "The same, after the change"),
           chosen->format_option({"text", "json", "markdown", "html"}), tolerance_option(chosen->tolerances),
           chosen->destination.as_option()},
          {{"old-image/ new-image/", "can I roll this out?"}},
          [chosen, &application] {
            const results::DiffOptions options{.tolerances = chosen->tolerances,
                                               .defects = application.defects,
                                               .software_in_use = application.software_in_use};
            const results::RunSet before = results::read_run_set(chosen->paths.at(0));
            return show(compare(before, results::read_run_set(chosen->paths.at(1)), options), *chosen);
          }};
}

// Empty if the user has no such folder.
std::filesystem::path usual_cache_folder() {
  for (const auto& [variable, below] : {std::pair("GPUCONFORM_CACHE", "summaries"),
                                        {"XDG_CACHE_HOME", "gpuconform/summaries"},
                                        {"HOME", ".cache/gpuconform/summaries"}}) {
    if (const std::string folder = environment_variable(variable); !folder.empty())
      return std::filesystem::path(folder) / below;
  }
  return {};
}

struct FleetChoices : Choices {
  results::FleetOptions options;
  std::filesystem::path cache_folder = usual_cache_folder();

  void expect(const std::string& list) {
    std::vector<std::string> hosts = expand_hosts(trim(list));
    if (options.expected_hosts)
      hosts.insert(hosts.end(), options.expected_hosts->begin(), options.expected_hosts->end());
    options.expected_hosts = std::move(hosts);
  }

  [[nodiscard]] int run() const {
    std::optional<results::SummaryCache> cache;
    if (!cache_folder.empty()) cache.emplace(cache_folder, "/proc/self/exe");
    results::FleetRuns fleet_runs(tolerances);
    fleet_runs.read(paths, cache ? &*cache : nullptr);
    return show(judge(fleet_runs, options), *this);
  }
};

Subcommand fleet_command() {
  const auto owner = std::make_shared<FleetChoices>();
  FleetChoices& chosen = *owner;
  return {"fleet",
          "Find the odd nodes and GPUs among many, and exit 1 if there are any",
          {repeatable("PATH", "", "Reports, or folders of them, of any number of nights",
                      [&](const Words& words) { chosen.paths.assign(words.begin(), words.end()); }),
           repeatable("--expect-hosts", "LIST",
                      "The hosts that must report, such as 'gpu[01-64]' (default: all that have)",
                      [&](const Words& lists) {
                        for (const std::string& list : lists) chosen.expect(list);
                      }),
           option("--waivers", "FILE", "Findings that this site accepts",
                  [&](const std::string& file) { chosen.options.waivers = results::read_waivers(file); }),
           chosen.format_option({"text", "json", "markdown", "html", "csv"}),
           tolerance_option(chosen.tolerances), chosen.destination.as_option(),
           option("--cache", "FOLDER", "Where to keep the reports' summaries, or none (default: in ~/.cache)",
                  [&](const std::string& folder) { chosen.cache_folder = folder == "none" ? "" : folder; })},
          {{"gpuconform-results/", "which GPU is the odd one?"}},
          [owner] { return owner->run(); }};
}

std::string report_text(const results::Report& report, results::Colour colour, results::Detail detail) {
  return node_text(report) + results_text(report, colour, detail) + verdict_line(report, colour);
}

Subcommand report_command() {
  Words formats{"text", "json"};
  for (const results::Export& kind : results::exports) formats.emplace_back(kind.name);
  formats.emplace_back("expect");
  const auto chosen = std::make_shared<Choices>();
  return {"report",
          "Show a report, or convert it for another program",
          {chosen->path("REPORT", "A report's JSON file"), chosen->format_option(formats),
           verbose_option(chosen->detail), chosen->destination.as_option()},
          {{"r.json --output r.html", "a page to forward"}},
          [=] {
            results::Report report = results::read_report(chosen->paths.front());
            if (chosen->view() != "json") relocate_attachments(report, chosen->paths.front());
            const Destination& destination = chosen->destination;
            destination.refuse_to_replace(chosen->paths);
            const auto* kind = std::ranges::find(results::exports, chosen->view(), &results::Export::name);
            if (kind != results::exports.end()) {
              destination.send(kind->render(report));
            } else if (chosen->view() == "expect") {
              destination.send(to_specification(report));
            } else {
              destination.send(chosen->view() == "json"
                                   ? to_json(report)
                                   : report_text(report, destination.colour(), chosen->detail));
            }
            return 0;
          }};
}

}  // namespace

std::vector<Subcommand> report_commands(const Application& application) {
  return {diff_command(application), fleet_command(), report_command()};
}

}  // namespace gpuconform::harness
