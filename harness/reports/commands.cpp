#include "harness/reports/commands.hpp"

#include <unistd.h>

#include <iostream>
#include <memory>

#include "harness/console/progress.hpp"
#include "harness/reports/output.hpp"
#include "results/files.hpp"
#include "results/formats/judgements.hpp"
#include "results/report_json.hpp"
#include "results/store.hpp"

namespace gpuconform::harness {
namespace {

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

  void refuse_to_replace(const std::filesystem::path& input) const {
    std::error_code either_is_missing;
    if (file_ && std::filesystem::equivalent(*file_, input, either_is_missing))
      throw BadInput(format("--output would replace the report {}", input.string()));
  }

  void send(const std::string& content) const {
    if (file_) {
      results::write_atomically(*file_, content);
    } else if (!(std::cout << content << std::flush) && errno != EPIPE) {
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
  }

 private:
  std::optional<std::filesystem::path> file_;
};

enum class View : std::uint8_t { text, json, markdown, html, csv };

struct Choices {
  std::vector<std::filesystem::path> paths;
  std::vector<results::Tolerance> tolerances;
  View view = View::text;
  Destination destination;

  Option path(std::string name, std::string help) {
    return option(std::move(name), "", std::move(help),
                  [this](const std::string& word) { paths.emplace_back(word); });
  }
};

// A diff or a fleet. Returns the exit code.
template <class Judgement>
int show(const Judgement& judgement, const Choices& chosen) {
  for (const auto& path : chosen.paths) chosen.destination.refuse_to_replace(path);
  const auto render = [&] {
    if constexpr (std::is_same_v<Judgement, results::Fleet>) {
      if (chosen.view == View::csv) return to_csv(judgement);
    }
    if (chosen.view == View::json) return to_json(judgement);
    const results::Document document = document_of(judgement);
    if (chosen.view == View::text) return to_text(document, chosen.destination.colour());
    return chosen.view == View::html ? to_html(document) : to_markdown(document);
  };
  chosen.destination.send(render());
  for (const std::string& damage : judgement.damage) std::cerr << "gpuconform: " << printable(damage) << '\n';
  return static_cast<int>(judgement.verdict);
}

Subcommand diff_command() {
  const auto chosen = std::make_shared<Choices>();
  return {"diff",
          "Say what changed between two runs, and exit 1 on a regression",
          {chosen->path("OLD", "A report, or a folder of reports"),
           chosen->path("NEW", "The same, after the change"),
           one_of("--format", {"text", "json", "markdown", "html"}, "What to print", chosen->view),
           tolerance_option(chosen->tolerances), chosen->destination.as_option()},
          {{"old-image/ new-image/", "can I roll this out?"}},
          [chosen] {
            const results::Side before = results::read_side(chosen->paths.at(0));
            return show(compare(before, results::read_side(chosen->paths.at(1)), {chosen->tolerances}),
                        *chosen);
          }};
}

Subcommand fleet_command() {
  const auto chosen = std::make_shared<Choices>();
  return {"fleet",
          "Find the odd nodes and GPUs among many, and exit 1 if there are any",
          {repeatable("PATH", "", "Reports, or folders of them",
                      [chosen = chosen.get()](const Words& words) {
                        chosen->paths.assign(words.begin(), words.end());
                      }),
           one_of("--format", {"text", "json", "markdown", "html", "csv"}, "What to print", chosen->view),
           tolerance_option(chosen->tolerances), chosen->destination.as_option()},
          {{"gpuconform-results/", "which GPU is the odd one?"}},
          [chosen] {
            results::Census census(chosen->tolerances);
            census.read(chosen->paths);
            return show(judge(census), *chosen);
          }};
}

std::string report_text(const results::Report& report, results::Colour colour) {
  return node_text(report) + results_text(report, colour) + verdict_line(report, colour);
}

Subcommand report_command() {
  struct Chosen : Choices {
    std::size_t format = 0;
  };
  Words formats{"text", "json"};
  const std::size_t first_export = formats.size();
  for (const Export& kind : exports) formats.emplace_back(kind.name);
  const auto chosen = std::make_shared<Chosen>();
  return {"report",
          "Show a report, or convert it for another program",
          {chosen->path("REPORT", "A report's JSON file"),
           one_of("--format", formats, "What to print", chosen->format), chosen->destination.as_option()},
          {{"r.json --format html --output r.html", "a page to forward"}},
          [=] {
            const results::Report report = results::read_report(chosen->paths.front());
            const Destination& destination = chosen->destination;
            destination.refuse_to_replace(chosen->paths.front());
            if (chosen->format >= first_export) {
              destination.send(exports.at(chosen->format - first_export).render(report));
            } else {
              destination.send(formats.at(chosen->format) == "json"
                                   ? to_json(report)
                                   : report_text(report, destination.colour()));
            }
            return 0;
          }};
}

}  // namespace

std::vector<Subcommand> report_commands() { return {diff_command(), fleet_command(), report_command()}; }

}  // namespace gpuconform::harness
