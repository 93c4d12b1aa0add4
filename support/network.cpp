#include "support/network.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <functional>
#include <memory>

#include "support/text.hpp"

namespace gpuconform {
namespace {

void set(int socket, int level, int option, int value) {
  setsockopt(socket, level, option, &value, sizeof value);
}

// The first socket for which `use` succeeds. Without a host, the addresses are those of every interface.
Descriptor first_that_works(const char* host, int port, int family, int flags,
                            const std::function<bool(int, const addrinfo&)>& use) {
  const addrinfo hints{.ai_flags = AI_PASSIVE, .ai_family = family, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int status = getaddrinfo(host, std::to_string(port).c_str(), &hints, &found); status != 0)
    throw std::runtime_error(gai_strerror(status));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  int cause = 0;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    const int number = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
    Descriptor candidate = number < 0 ? Descriptor() : Descriptor(number, "socket");
    if (number >= 0 && use(number, *address)) return candidate;
    cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  throw std::runtime_error(std::strerror(cause));
}

}  // namespace

bool Address::is_loopback() const { return host == "localhost" || host == "::1" || host.starts_with("127."); }

std::string Address::text() const {
  return host.find(':') == std::string::npos ? format("{}:{}", host, port) : format("[{}]:{}", host, port);
}

Descriptor listen_at(const Address& address) {
  const auto listening = [&](const char* host, int family) {
    return first_that_works(host, address.port, family, SOCK_NONBLOCK, [](int socket, const addrinfo& at) {
      set(socket, SOL_SOCKET, SO_REUSEADDR, 1);
      if (at.ai_family == AF_INET6) set(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
      return bind(socket, at.ai_addr, at.ai_addrlen) == 0 && listen(socket, SOMAXCONN) == 0;
    });
  };
  if (address.is_loopback()) return listening(address.host.c_str(), AF_UNSPEC);
  try {
    return listening(nullptr, AF_INET6);  // which takes IPv4 too
  } catch (const std::runtime_error&) {
    return listening(nullptr, AF_INET);
  }
}

Descriptor connect_to(const Address& address, double limit_s) {
  return first_that_works(address.host.c_str(), address.port, AF_UNSPEC, 0,
                          [&](int socket, const addrinfo& at) {
                            limit_sending(socket, limit_s);  // which bounds connect too
                            send_at_once(socket);
                            return connect(socket, at.ai_addr, at.ai_addrlen) == 0;
                          });
}

std::string own_hostname() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "";
}

std::string own_address(int socket) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  std::array<char, NI_MAXHOST> host{};
  if (getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size) == 0)
    getnameinfo(reinterpret_cast<sockaddr*>(&address), size, host.data(), host.size(), nullptr, 0,
                NI_NUMERICHOST);
  return host.data();
}

void send_at_once(int socket) { set(socket, IPPROTO_TCP, TCP_NODELAY, 1); }

}  // namespace gpuconform
