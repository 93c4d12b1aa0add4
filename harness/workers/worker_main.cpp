#include "harness/workers/worker_main.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "harness/check/stopwatch.hpp"
#include "harness/workers/process.hpp"
#include "harness/workers/protocol.hpp"

namespace gpuconform::harness {
namespace {

using enum Message::Kind;

class Channel : public Launcher {
 public:
  // Leaves without `exit`: the libraries' exit handlers are slow, and can hang on a broken GPU.
  static void send(const Message& message) {
    if (!send_message(channel_descriptor, message)) _exit(0);
  }

  Message receive() {
    while (true) {
      if (auto message = take_message(received_)) return std::move(*message);
      wait_for_input({channel_descriptor}, 60);
      if (!read_available(channel_descriptor, received_)) std::quick_exit(0);
    }
  }

  void progress() override {
    const std::scoped_lock lock(progressing_);
    if (since_progress_ && since_progress_->seconds() < 0.02) return;
    since_progress_.emplace();
    send({Message::Kind::progress});
  }

  void waiting() override {
    since_progress_.reset();
    send({Message::Kind::waiting});
  }

  void checkpoint(const Outcome& so_far) override {
    send({.kind = Message::Kind::checkpoint, .result = so_far.result()});
  }

  Offers exchange(const std::string& offered) override {
    send({.kind = offer, .offers = Offers{offered, offered}});
    Message reply = receive();
    if (reply.kind != gathered || !reply.offers) throw RankLost();
    return std::move(*reply.offers);
  }

 private:
  std::string received_;
  std::mutex progressing_;
  std::optional<Stopwatch> since_progress_;
};

Message run_check(const Product& product, const Case& order) {
  Outcome outcome;
  WorkerState state = WorkerState::spoilt;
  try {
    state = product.execute(find_check(order.id), order, outcome);
  } catch (const RankLost& loss) {
    outcome.could_not_test(loss.what(), "");
  } catch (const std::bad_alloc&) {
    outcome.could_not_test("out of host memory",
                           "Give the job more memory, or choose a smaller size with --set.");
  } catch (const std::exception& problem) {
    outcome.could_not_test(problem.what(), "");
  }
  if (const Check& check = find_check(order.id);
      check.scope == Scope::all_gpus && check.gpu_user == GpuUser::worker)
    state = WorkerState::spoilt;  // it has contexts on other GPUs
  return {.kind = state == WorkerState::sound ? done : done_and_spoilt,
          .result = outcome.result(),
          .libraries = product.loaded_libraries()};
}

Message probe_node(const Product& product, const Survey& survey, results::Node node) {
  survey.collect(node, [&] { Channel::send({.kind = facts, .node = node}); });
  return {.kind = done, .node = node, .libraries = product.loaded_libraries()};
}

}  // namespace

void serve(const Product& product) {
  if (fcntl(channel_descriptor, F_SETFD, FD_CLOEXEC) != 0)
    throw BadInput("only gpuconform itself starts workers");
  prctl(PR_SET_NAME, "gpuconform");
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  static_cast<void>(std::setvbuf(stdout, nullptr, _IONBF, 0));  // or a crash would lose the last words

  for (Channel channel;;) {
    Message message = channel.receive();
    if (message.kind == probe && message.node)
      Channel::send(probe_node(product, product.surveys.at(message.survey), *message.node));
    if (message.kind == run && message.order) {
      message.order->launcher = &channel;
      Channel::send(run_check(product, *message.order));
    }
  }
}

}  // namespace gpuconform::harness
