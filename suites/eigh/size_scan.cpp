#include "suites/eigh/size_scan.hpp"

#include <atomic>
#include <future>
#include <set>

#include "suites/common/matrices.hpp"
#include "support/files.hpp"

namespace gpuconform::suites {
namespace {

using kernels::EighMethod;
using kernels::Triangle;
using reference::Jobz;

// Above this, judging takes seconds, so a size gets vectors from one triangle and values from the other.
constexpr std::int64_t largest_with_all_methods = 256;
constexpr int most_threads = 8;

void save(const Case& c, const Batch& batch, const EighMethod& method, Outcome& outcome) {
  for (const auto& [suffix, which] :
       {std::pair{"", &reference::Eigenproblem::a}, {".b", &reference::Eigenproblem::b}}) {
    if ((batch.front().*which).rows == 0) continue;
    Matrices matrices{batch.front().element, {}, batch.size() > 1};
    for (const auto& problem : batch) matrices.members.push_back(problem.*which);
    const std::string path =
        format("{}{}.gpu{}{}.npy", c.attachment_stem, file_name_part(c.id), c.devices.front(), suffix);
    try {
      write_atomically(prepare_to_write(path), to_npy(matrices));
      outcome.keep({{"saved", path}, {"method", method_text(method)}});
    } catch (const std::system_error& problem) {
      outcome.keep({{"not_saved", problem.what()}});
    }
  }
}

// One call of the solver, and what came of it.
struct Task {
  const Batch* batch;
  std::uint64_t batch_digest;
  EighMethod method;
  std::optional<Judgement> judgement;
  std::exception_ptr stopped_by;
};

// While one thread waits for the GPU, others judge. None starts a task after one has been stopped. This is no
// parallel_for, within which the judgement of one large matrix would have a single thread.
void carry_out(const Case& c, std::vector<Task>& tasks, const Solve& solve) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < tasks.size(); index = next++) {
      Task& task = tasks[index];
      try {
        const Attempt made = attempt(solve, task.method, *task.batch);
        c.channel->progress();
        task.judgement = judge(c, *task.batch, task.batch_digest, made);
        c.channel->progress();
      } catch (const std::exception&) {
        task.stopped_by = std::current_exception();
        next = tasks.size();
      }
    }
  };
  std::vector<std::future<void>> helpers(static_cast<std::size_t>(std::min(c.cores, most_threads) - 1));
  for (auto& helper : helpers) helper = std::async(std::launch::async | std::launch::deferred, work);
  work();
  for (auto& helper : helpers) helper.get();
}

void record(const Case& c, const std::vector<Task>& tasks, Outcome& outcome) {
  std::set<std::int64_t> wrong_sizes;
  for (const Task& task : tasks) {
    if (!task.judgement || outcome.add(*task.judgement)) continue;
    if (wrong_sizes.empty() && !c.attachment_stem.empty()) save(c, *task.batch, task.method, outcome);
    wrong_sizes.insert(size_of(*task.batch));
  }
  if (wrong_sizes.empty()) return;
  const std::string sizes = ranges_text({wrong_sizes.begin(), wrong_sizes.end()});
  outcome.keep({{"failing_sizes", sizes}});
  outcome.introduce(format("wrong at n = {}: ", sizes));
}

}  // namespace

std::vector<EighMethod> methods_for(kernels::Solver solver, std::int64_t n) {
  std::vector<EighMethod> all{{solver, Triangle::lower, Jobz::vectors},
                              {solver, Triangle::upper, Jobz::values},
                              {solver, Triangle::upper, Jobz::vectors},
                              {solver, Triangle::lower, Jobz::values}};
  if (n <= largest_with_all_methods) return all;
  return {all.begin() + 2 * (n % 2), all.begin() + 2 * (n % 2) + 2};
}

void scan_sizes(const Case& c, kernels::Solver solver, const std::vector<Batch>& batches, const Solve& solve,
                Outcome& outcome) {
  std::vector<Task> tasks;
  for (const Batch& batch : batches) {
    const std::uint64_t digest = digest_of(batch);
    for (const EighMethod& method : methods_for(solver, size_of(batch)))
      tasks.push_back({&batch, digest, method});
  }
  carry_out(c, tasks, solve);
  record(c, tasks, outcome);  // what stopped the scan must hide no wrong answer
  for (const Task& task : tasks) {
    if (task.stopped_by) std::rethrow_exception(task.stopped_by);
  }
  outcome.pass(format("residual {} and orthogonality {} times n epsilon", rounded(outcome.value("residual")),
                      rounded(outcome.value("orthogonality"))));
}

}  // namespace gpuconform::suites
