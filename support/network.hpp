#pragma once

#include "support/process.hpp"

// TCP. Listening and connecting throw std::runtime_error with the cause.
namespace gpuconform {

struct Address {
  std::string host;
  int port = 0;

  [[nodiscard]] bool is_loopback() const;
  [[nodiscard]] std::string text() const;
};

// On loopback alone if that is the address. Else on every interface, since a node's own name often resolves
// to another address than its peers see. The socket does not block.
Descriptor listen_at(const Address& address);

Descriptor connect_to(const Address& address, double limit_s);

// Empty if the system does not tell.
std::string own_hostname();

// The address of our end.
std::string own_address(int socket);

// Turns off the delay that gathers small packets, which would add 40 ms to each round trip.
void send_at_once(int socket);

}  // namespace gpuconform
