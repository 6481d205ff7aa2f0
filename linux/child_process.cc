#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "device/os.h"

namespace tfdml::os {
namespace {

using Clock = std::chrono::steady_clock;

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!variables.contains(std::string(text.substr(0, text.find('='))))) {
      entries.emplace_back(text);
    }
  }
  for (const auto& [name, value] : variables) {
    entries.push_back(cat(name, "=", value));
  }
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) {
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

// Other signals, such as that of Ctrl-C, say nothing about the program.
bool is_crash(int status) {
  constexpr std::array kFaults{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
  return WIFSIGNALED(status) && std::ranges::count(kFaults, WTERMSIG(status)) > 0;
}

[[noreturn]] void fail_to_start(const std::filesystem::path& program, int error) {
  fail(ErrorCode::unavailable, "cannot start ", program.filename().string(), ": ",
       std::generic_category().message(error));
}

}  // namespace

ChildProcess::ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments,
                           const std::map<std::string, std::string>& variables) {
  arguments.insert(arguments.begin(), program.string());
  std::vector<std::string> environment = environment_with(variables);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    fail_to_start(program, errno);
  }

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t process = 0;
  const int error = posix_spawn(&process, program.c_str(), &files, nullptr,
                                pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    fail_to_start(program, error);
  }
  process_ = process;
  output_ = ends[0];
}

ChildProcess::~ChildProcess() {
  finish();
  close(static_cast<int>(output_));
}

std::optional<std::string> ChildProcess::read_line(std::chrono::milliseconds timeout) {
  const Clock::time_point deadline = Clock::now() + timeout;
  while (unread_.find('\n') == std::string::npos) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (output_ended_ || left.count() <= 0) {
      return std::nullopt;
    }
    pollfd output{.fd = static_cast<int>(output_), .events = POLLIN};
    if (poll(&output, 1, static_cast<int>(left.count())) > 0) {
      std::array<char, 4096> bytes{};
      const ssize_t count = read(output.fd, bytes.data(), bytes.size());
      output_ended_ = count == 0 || (count < 0 && errno != EINTR);
      unread_.append(bytes.data(), std::max<ssize_t>(count, 0));
    }
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

ChildProcess::Ending ChildProcess::finish() {
  const auto process = static_cast<pid_t>(std::exchange(process_, 0));
  if (process == 0) {
    return Ending::other;
  }
  // Where SIGCHLD is ignored an ended child is gone at once, and its number is free for others.
  int status = 0;
  if (waitpid(process, &status, WNOHANG) == 0) {
    kill(process, SIGKILL);
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
    }
  }
  if (!output_ended_) {
    return Ending::silent;
  }
  return is_crash(status) ? Ending::crashed : Ending::other;
}

}  // namespace tfdml::os
