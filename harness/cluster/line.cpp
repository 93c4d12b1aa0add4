#include "harness/cluster/line.hpp"

#include <sys/socket.h>

#include "harness/check/ticker.hpp"

namespace gpuconform::harness {

using enum Letter::Kind;

Line::Line(Descriptor socket, const Card& card, double silence_limit_s)
    : socket_(std::move(socket)), silence_limit_s_(silence_limit_s) {
  limit_sending(socket_.get(), silence_limit_s);
  send({.kind = hello, .card = card});
  pulse_ = every(silence_limit_s / 6, [this] { send({alive}); });
}

void Line::send(const Letter& letter) {
  const std::scoped_lock lock(sending_);
  send_all(socket_.get(), to_line(letter));  // if it fails, `receive` will notice
}

void Line::hang_up() { shutdown(socket_.get(), SHUT_RDWR); }

void Line::receive() {
  // After a long gap between looks, the silence may be our own.
  if (std::exchange(since_look_, {}).seconds() > silence_limit_s_ / 2) silence_ = {};
  if (!open_) return;
  open_ = read_available(socket_.get(), received_);
  try {
    while (auto letter = take_letter(received_)) {
      silence_ = {};
      if (letter->kind != alive) letters_.push_back(std::move(*letter));
    }
  } catch (const BadInput&) {
    open_ = false;
  }
  if (silence_.seconds() > silence_limit_s_) open_ = false;
}

std::optional<Letter> Line::wait(Stop& stop) {
  for (receive(); letters_.empty() && open_ && !stop.requested(); receive())
    wait_for_input({socket_.get(), stop.descriptor()}, 0.1);
  if (letters_.empty()) return std::nullopt;
  Letter letter = std::move(letters_.front());
  letters_.pop_front();
  return letter;
}

Relay::News Line::news() {
  receive();
  News news{.peer_lost = !open_};
  for (; !letters_.empty() && (letters_.front().kind == gathered || letters_.front().kind == peer_lost);
       letters_.pop_front()) {
    if (letters_.front().kind == gathered) news.gathered = letters_.front().offers;
    news.peer_lost = news.peer_lost || letters_.front().kind == peer_lost;
  }
  return news;
}

}  // namespace gpuconform::harness
