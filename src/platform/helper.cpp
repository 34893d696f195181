#include "platform/helper.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <stdexcept>
#include <system_error>

#include "platform/child.h"

namespace wg::platform {
namespace {

// The first byte of a child's answer, so that nothing depends on its exit status: SIGCHLD may be ignored.
constexpr char answer_follows = '+';
constexpr char exception_follows = '-';

std::string read_to_end(FILE* stream) {
  std::string text;
  std::array<char, 65536> part{};
  while (const size_t size = std::fread(part.data(), 1, part.size(), stream)) text.append(part.data(), size);
  return text;
}

[[noreturn]] void answer_and_exit(const std::function<std::string()>& work, int pipe) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::string answer;
  try {
    answer = answer_follows + work();
  } catch (const std::exception& error) {
    answer = exception_follows + std::string(error.what());
  }
  FILE* stream = fdopen(pipe, "w");
  std::fwrite(answer.data(), 1, answer.size(), stream);
  _exit(std::fclose(stream));
}

}  // namespace

std::optional<std::string> output_of(const std::vector<std::string>& command) {
  FILE* stream = popen((shell_line(command) + " 2>/dev/null </dev/null").c_str(), "re");
  if (stream == nullptr) return std::nullopt;
  std::string text = read_to_end(stream);
  return pclose(stream) == 0 ? std::optional(std::move(text)) : std::nullopt;
}

std::optional<std::string> in_child_process(const std::function<std::string()>& work) {
  std::array<int, 2> ends{};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a helper process");
  if (child == 0) answer_and_exit(work, ends[1]);
  close(ends[1]);
  FILE* stream = fdopen(ends[0], "r");
  const std::string answer = read_to_end(stream);
  std::fclose(stream);
  waitpid(child, nullptr, 0);
  if (answer.empty()) return std::nullopt;
  if (answer.front() == exception_follows) throw std::runtime_error(answer.substr(1));
  return answer.substr(1);
}

}  // namespace wg::platform
