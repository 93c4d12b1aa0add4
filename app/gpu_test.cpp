// The real program on a real GPU.

#include "testing/gpu.hpp"

#include <set>

#include "suites/memory/judgement.hpp"
#include "testing/locations.hpp"

namespace gpuconform::suites {
namespace {

using testing::first_gpu;
using testing::Session;

void passes(const std::string& arguments) {
  Session session(testing::program(), "run " + arguments);
  INFO(session.out() << session.err());
  CHECK(session.exit_code() == 0);
}

TEST_CASE("The quick suite passes and records its libraries") {
  Session session(testing::program(), "run --suite quick --devices " + first_gpu());
  INFO(session.out());
  CHECK(session.exit_code() == 0);
  for (const char* name : {"cublas", "cublaslt", "cusolver", "nccl", "nvrtc", "nvjitlink"})
    CHECK(std::ranges::count(session.report().node.libraries, name, &results::Library::name) == 1);
}

TEST_CASE(
    "Generated cases fail no sound GPU, and a reproducer shows its defect by the command that it gives") {
  Session session(testing::program(),
                  "run --check '*.generated' --skip attention --skip convolution --devices " + first_gpu());
  INFO(session.out());
  CHECK(session.exit_code() == 0);
  std::set<std::string> families;
  for (const results::Result& result : session.results("*.generated")) {
    if (result.status <= results::Status::pass || !families.emplace(results::family_of(result.check)).second)
      continue;
    const std::filesystem::path file = scalar_text(result.evidence.at(0).at("saved"));
    Session shown("/bin/sh",
                  "-c " + shell_quoted(format("cp {0} . && eval \"$(sed -n 's|^//   nvcc|nvcc|p' {0})\"",
                                              shell_quoted(file.string()))));
    if (shown.exit_code() == 127) SKIP("nvcc is not on PATH");
    CHECK(shown.exit_code() == 1);
    CHECK_THAT(shown.out(), mentions("expected"));
  }
}

TEST_CASE("Every collective is right on one to four ranks on one GPU") {
  passes(format("--check collectives --devices {0},{0},{0},{0}", first_gpu()));
}

TEST_CASE("Every collective is right across two nodes that share a GPU") {
  const auto task = [](int rank) {
    return format(
        "run --check collectives --devices {0} --cluster --size 2 --meet 127.0.0.1 --rank {1} --node-name "
        "n{1}",
        first_gpu(), rank);
  };
  Session other(testing::program(), task(1));
  Session first(testing::program(), task(0));
  INFO(first.out() << other.out());
  CHECK(first.exit_code() + other.exit_code() == 0);
  CHECK_THAT(first.results("collectives.all_reduce").back().message, mentions("2 ranks on 2 nodes"));
}

TEST_CASE("Odd sizes and another seed pass") {
  passes(
      "--check matmul.exact --check matmul.throughput --check 'scf.*/xsyevd' --set n=33 --set steps=3 --seed "
      "7 --devices " +
      first_gpu());
}

TEST_CASE("Every solver takes a user's matrix") {
  const testing::Scratch folder;
  const auto file = folder.write("matrix.txt", "2 1-1j\n1+1j 3\n");
  passes(
      format("--strict --skip stack --check '*.file' --skip 'matmul.file/*16' --set matrix={} --devices {}",
             shell_quoted(file.string()), first_gpu()));
}

TEST_CASE("The memory kernels find the one word that is wrong") {
  first_gpu();
  const kernels::Device gpu(0);
  kernels::Memory memory(gpu, (3 << 20) + 48);
  const auto pattern = reference::random_pattern(1, 1);
  const std::uint64_t word = GENERATE_REF(std::uint64_t{0}, memory.bytes() / 8 - 1);
  write_pattern(pattern, memory.host());
  memory.host()[8 * word + 1] ^= std::byte{4};
  memory.copy_from_host({});
  const kernels::Sweep sweep =
      memory.sweep(pattern, pattern, GENERATE(kernels::Direction::up, kernels::Direction::down));
  CHECK(sweep.words_read == memory.bytes() / 8);
  CHECK(sweep.wrong_words == 1);
  CHECK(sweep.flipped_bits == 0x400);
  CHECK(sweep.examples.at(0).index == word);
  CHECK(memory.sweep(pattern, std::nullopt).wrong_words == 0);
}

TEST_CASE("On a GPU that another process is using, answers are judged and speed is not") {
  const std::string index = first_gpu();
  const kernels::Device gpu(*Session(testing::program(), "run --check stack")
                                 .report()
                                 .node.gpus.at(std::stoul(index))
                                 .cuda_ordinal);
  const kernels::Memory hog(gpu, std::size_t{1} << 30);
  Session session(testing::program(), "run --suite smoke --devices " + index);
  INFO(session.out());
  CHECK(session.exit_code() == 0);
  CHECK(session.results("stack.gpu_busy").at(0).status == results::Status::warn);
  CHECK_THAT(session.results("matmul.throughput").at(0).message, mentions("not judged"));
  CHECK(Session(testing::program(), "run --suite smoke --busy skip --devices " + index).exit_code() == 2);
}

TEST_CASE("A GPU that is hidden is not a broken one") {
  first_gpu();
  CHECK(Session(testing::program(), "run --check matmul.exact", {{"CUDA_VISIBLE_DEVICES", ""}}).exit_code() ==
        2);
}

}  // namespace
}  // namespace gpuconform::suites
