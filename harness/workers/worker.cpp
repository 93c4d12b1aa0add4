#include "harness/workers/worker.hpp"

#include <csignal>
#include <filesystem>
#include <fstream>

#include "results/symptoms.hpp"
#include "support/mps.hpp"

namespace gpuconform::harness {

using results::Status;

namespace {

// By its name, which process lists show, unless an upgrade has replaced the file.
std::string this_program() {
  std::error_code ignored;
  const auto path = std::filesystem::read_symlink("/proc/self/exe", ignored);
  return std::filesystem::exists(path, ignored) ? path.string() : "/proc/self/exe";
}

}  // namespace

std::int64_t kills_for_memory(const std::filesystem::path& statistics) {
  std::ifstream lines(statistics);
  std::string name;
  for (std::int64_t count = 0; lines >> name >> count;) {
    if (name == "oom_kill") return count;
  }
  return 0;
}

WorkerFailure crash_of(Process& process, std::int64_t new_kills_for_memory) {
  WorkerFailure failure{Status::fail, results::symptom::crash, "the worker " + process.ending(),
                        process.output()};
  // These come from a person or a scheduler, never from a broken GPU.
  if (process.ended_by(SIGTERM) || process.ended_by(SIGINT)) failure.status = Status::error;
  if (process.ended_by(SIGKILL) && new_kills_for_memory > 0) {
    failure.status = Status::error;
    failure.message +=
        ", as the host or the job ran out of memory; allow 2 GiB for each GPU, and more for full";
  }
  return failure;
}

results::Result WorkerFailure::after(results::Result so_far) const {
  so_far.symptoms.push_back(symptom);
  so_far.output = output;
  if (so_far.status != Status::fail || !drains(so_far.cause.value_or(Cause::undecided))) so_far.cause.reset();
  if (so_far.status == Status::fail) {
    so_far.message += "; then " + message;
    return so_far;
  }
  so_far.status = status;
  so_far.message = message;
  so_far.advice = status == Status::fail ? breakdown_advice : "";
  return so_far;
}

Worker::Worker(const Variables& environment, const std::vector<std::string>& unset) {
  auto [ours, theirs] = socket_pair();
  socket_ = std::move(ours);
  limit_sending(socket_.get(), 2);  // a stopped worker must not block the supervisor
  process_ = std::make_unique<Process>(Command{{this_program(), "worker"}, environment, theirs.get(), unset});
}

void Worker::send(const Message& message, double limit_s) {
  send_message(socket_.get(), message);  // if it fails, `poll` will say why
  expect(limit_s);
}

void Worker::expect(double limit_s) { watchdog_.emplace(process_->pid(), limit_s); }

std::variant<std::monostate, Message, WorkerFailure> Worker::poll() {
  const bool ended = process_->wait(0);
  const bool open = read_available(socket_.get(), received_);
  process_->output();
  try {
    if (auto message = take_message(received_)) return std::move(*message);
  } catch (const BadInput& problem) {
    return reject(problem.what());
  }
  if (ended || !open) {
    process_->wait(1);
    process_->kill();
    return crash_of(*process_, kills_for_memory() - earlier_kills_);
  }
  if (watchdog_ && watchdog_->expired()) {
    if (process_->is_stopped()) return stopped();
    return lose(results::symptom::hang,
                format("the worker hung: no progress for {}", seconds_text(watchdog_->limit_s())));
  }
  return {};
}

WorkerFailure Worker::stopped() {
  return lose(results::symptom::stopped, "the worker was stopped by a signal, and made no progress");
}

WorkerFailure Worker::reject(std::string_view problem) {
  return lose(results::symptom::garbage, format("the worker sent garbage: {}", problem));
}

void Worker::kill() {
  if (!process_->wait(0)) end_mps_clients(process_->pid());
  process_->kill();
}

WorkerFailure Worker::lose(std::string symptom, std::string message) {
  kill();
  return {Status::fail, std::move(symptom), std::move(message), process_->output()};
}

}  // namespace gpuconform::harness
