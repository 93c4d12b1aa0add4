#include "suites/stack/rule.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "suites/common/pasted/patterns.hpp"

namespace gpuconform::suites {
namespace {

using results::ErrorMessage;
using results::Status;
using Judge = void (*)(const Case&, Outcome&);

std::map<std::string, Judge>& judges() {
  static std::map<std::string, Judge> by_id;
  return by_id;
}

struct Sighting {
  const KnownText* known;
  std::string text;
};

// In the order of the data, which has the most telling first.
std::vector<Sighting> sightings(const std::vector<ErrorMessage>& messages) {
  std::vector<Sighting> found;
  bool explained = false;
  for (const KnownText& known : compatibility().texts) {
    const auto message = std::ranges::find(messages, known.name, &ErrorMessage::name);
    if (known.meaning.empty() || message == messages.end() || (known.vague && explained) ||
        (!known.beside.empty() && std::ranges::count(messages, known.beside, &ErrorMessage::name) == 0))
      continue;
    found.push_back({&known, message->text});
    explained = explained || known.status >= Status::error;
  }
  return found;
}

void report(const Sighting& sighting, Status status, Outcome& outcome) {
  const KnownText& known = *sighting.known;
  const std::string words = format("{} (\"{}\")", known.meaning, sighting.text);
  if (status == Status::pass) note(outcome, format("{}. {}", words, known.advice));
  if (status == Status::warn) outcome.warn(known.name, words, known.advice, known.cause);
  if (status == Status::error) outcome.could_not_test(words, known.advice);
  if (status == Status::fail) outcome.fail(known.name, words, known.advice, known.cause);
}

void judge_with_messages(const Case& c, Outcome& outcome) {
  judges().at(c.id)(c, outcome);
  const bool has_finding = outcome.result().status > Status::pass;
  for (const Sighting& sighting : sightings(c.node.messages)) {
    const Status status = sighting.known->status;
    if (sighting.known->rule != c.id) continue;
    if (!has_finding) {
      report(sighting, status, outcome);
    } else if (status > outcome.result().status) {
      // The facts have the better advice, and the message shows that the harm has been done.
      const results::Result found = outcome.result();
      if (status == Status::error) outcome.could_not_test(found.message, found.advice);
      if (status == Status::fail) report(sighting, status, outcome);
    }
  }
  // stack.framework_import has the error; here is its cause.
  constexpr std::size_t most_frameworks = 8;
  for (const results::Framework& framework :
       std::span(c.node.frameworks).first(std::min(c.node.frameworks.size(), most_frameworks))) {
    for (const Sighting& sighting : sightings(messages_in(framework.problem))) {
      const KnownText& known = *sighting.known;
      if (!has_finding && known.rule == c.id && known.rule != other_errors && known.status > Status::pass)
        report(sighting, Status::warn, outcome);
    }
  }
}

void no_other_errors(const Case& /*c*/, Outcome& outcome) { outcome.skip("no other error message is known"); }

const Registration registration(
    rule(other_errors, Cause::environment,
         "Pasted text has no error message beside those that other rules explain.", no_other_errors));

}  // namespace

harness::Check rule(const char* id, Cause cause, const char* purpose, Judge judge,
                    std::vector<std::string> explained_by) {
  judges()[id] = judge;
  return {.id = id,
          .purpose = purpose,
          .stage = Stage::rules,
          .python = harness::PythonUse::optional,
          .scope = Scope::facts,
          .explained_by = std::move(explained_by),
          .cause = cause,
          .run = judge_with_messages};
}

void note(Outcome& outcome, const std::string& words) {
  outcome.keep({{"note", words}});
  // Another GPU may have passed already.
  if (const results::Result so_far = outcome.result();
      outcome.is_judged() && so_far.status == results::Status::pass && !so_far.message.starts_with("note: "))
    outcome.introduce(format("note: {}; ", words));
  outcome.pass("note: " + words);
}

void for_each_gpu(const Case& c, Outcome& outcome,
                  bool (*finds)(const Case&, int index, const results::Gpu&, Outcome&)) {
  for (const int index : concerned_gpus(c)) {
    if (finds(c, index, c.node.gpus.at(index), outcome)) outcome.concerns(index);
  }
}

std::string advice_on(const std::string& error) {
  const auto found = sightings(messages_in(error));
  return found.empty() || found.front().known->name == "unknown" ? "" : found.front().known->advice;
}

}  // namespace gpuconform::suites
