#pragma once

#include <sys/types.h>

#include <filesystem>

// The daemon of CUDA's Multi-Process Service (MPS).
namespace gpuconform {

// Where a client that has this process's environment looks for the daemon.
std::filesystem::path mps_pipe_folder();

// Has the MPS daemon, if there is one, end the GPU work of a process and of its children. Killing a client
// that has work outstanding would leave the server and other users' clients in an undefined state.
void end_mps_clients(pid_t process);

}  // namespace gpuconform
