#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "reference/scf/problem.hpp"
#include "results/node.hpp"
#include "support/process.hpp"

namespace gpuconform::suites {

// The user's interpreter, running the tasks of the folder python/. Every call can throw Python::Failure.
class Python {
 public:
  struct Failure : std::runtime_error {
    enum class Kind : std::uint8_t { exception, crash, hang };

    Failure(Kind failure_kind, const std::string& words) : std::runtime_error(words), kind(failure_kind) {}
    Kind kind;
  };

  using Values = std::vector<double>;
  struct Gradients {
    Values seconds;  // of each call; the first includes compiling
    std::vector<Values> gradients;
  };

  // `alive` is called while an answer is awaited, which is for at most `limit_s`.
  Python(const std::string& interpreter, Variables environment, double limit_s, std::function<void()> alive);

  // These return a node that has only the facts concerned.
  results::Node describe();
  results::Node start(const std::string& framework);
  // Whether it is installed.
  bool start_tensorflow();

  // These return what each device of the process holds.
  std::vector<Values> squares(const std::string& framework, const Values& values);
  std::vector<Values> total(const std::string& framework, const std::vector<Values>& parts);

  enum class Precision : std::uint8_t { as_configured, highest };
  // Of two square matrices, in float32.
  Values product(const std::string& framework, const reference::Matrix& a, const reference::Matrix& b,
                 Precision precision);
  Gradients gradients(const std::string& framework, const reference::ScfProblem& problem, int device,
                      int calls);

  // Runs a script, and returns the elements of its `outputs`, one array after the other.
  Values outputs_of(const std::string& script);

  // Imports the user's file, and returns the framework of its function.
  std::string load_function(const std::string& path, const std::string& name, bool ordinary_instead);
  struct Evaluation {
    struct Output {
      std::string name;
      bool is_gradient = false;
      double epsilon = 0;  // of its type
      std::int64_t count = 0;
    };
    std::vector<Output> outputs;
    Values seconds;           // of each call
    Values elements;          // of all outputs. Where calls differ: the least of each, and then the greatest
    double longest_axis = 1;  // of an input
  };
  // `precision` is own, highest or float64. With a `nudge` other than 0, it seeds a change of each input by
  // an ulp.
  Evaluation evaluate(const std::string& device, const std::string& precision, int nudge = 0, int calls = 1);

  // The end of what it has printed.
  std::vector<std::string> last_lines(std::size_t most);

  int free_port(const std::string& address);
  // Returns the number of devices in all processes.
  int join(const std::string& framework, const std::string& address, int port, int rank, int ranks);

 private:
  // A dying process holds its GPU for a moment, and whatever comes next would find that GPU busy.
  struct Ender {
    void operator()(Process* process) const;
  };

  // One line each way.
  std::string converse(const std::string& request);
  template <class Answer>
  Answer ask(const auto& request);

  double limit_s_;
  std::function<void()> alive_;
  Descriptor socket_;
  std::unique_ptr<Process, Ender> process_;
};

}  // namespace gpuconform::suites
