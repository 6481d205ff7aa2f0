#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "device/os.h"
#include "handle.h"

namespace tfdml::os {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

// Backslashes are plain text to a C runtime, except before a quotation mark.
std::wstring quote(const fs::path& argument) {
  std::wstring quoted = L"\"";
  size_t backslashes = 0;
  for (const wchar_t letter : argument.native()) {
    if (letter == L'"') {
      quoted.append(backslashes + 1, L'\\');
    }
    quoted += letter;
    backslashes = letter == L'\\' ? backslashes + 1 : 0;
  }
  return quoted.append(backslashes, L'\\') + L'"';
}

// Entries that each end in a null character.
std::wstring environment_with(const std::map<std::string, std::string>& variables) {
  std::wstring block;
  wchar_t* const inherited = GetEnvironmentStringsW();
  for (const wchar_t* entry = inherited; *entry != L'\0'; entry += wcslen(entry) + 1) {
    const bool replaced = std::ranges::any_of(variables, [&](const auto& variable) {
      const std::wstring start = fs::path(variable.first + "=");
      return _wcsnicmp(entry, start.c_str(), start.size()) == 0;
    });
    if (!replaced) {
      block.append(entry).push_back(L'\0');
    }
  }
  FreeEnvironmentStringsW(inherited);
  for (const auto& [name, value] : variables) {
    block.append(fs::path(cat(name, "=", value)).native()).push_back(L'\0');
  }
  return block;
}

// An unhandled exception ends a program with its code. Ctrl-C's says nothing about the program.
bool is_crash(DWORD status) {
  constexpr DWORD kAborted = 3;
  constexpr DWORD kErrorSeverity = 0xc0000000;
  return status == kAborted || (status >= kErrorSeverity && status != STATUS_CONTROL_C_EXIT);
}

HANDLE job_that_ends_with_this_process() {
  static const HANDLE job = [] {
    const HANDLE created = CreateJobObjectW(nullptr, nullptr);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    SetInformationJobObject(created, JobObjectExtendedLimitInformation, &limits, sizeof(limits));
    return created;
  }();
  return job;
}

[[noreturn]] void fail_to_start(const fs::path& program, const std::string& reason) {
  fail(ErrorCode::unavailable, "cannot start ", program.filename().string(), ": ", reason);
}

}  // namespace

ChildProcess::ChildProcess(const fs::path& program, std::vector<std::string> arguments,
                           const std::map<std::string, std::string>& variables) {
  std::wstring command = quote(program);
  for (const std::string& argument : arguments) {
    command += L' ' + quote(argument);
  }
  std::wstring environment = environment_with(variables);
  HANDLE output = nullptr;
  STARTUPINFOW start{.cb = sizeof(STARTUPINFOW), .dwFlags = STARTF_USESTDHANDLES};
  if (CreatePipe(&output, &start.hStdOutput, nullptr, 0) == FALSE) {
    fail_to_start(program, last_error());
  }
  SetHandleInformation(start.hStdOutput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);

  PROCESS_INFORMATION process{};
  const BOOL started = CreateProcessW(program.c_str(), command.data(), nullptr, nullptr, TRUE,
                                      CREATE_NO_WINDOW | CREATE_UNICODE_ENVIRONMENT,
                                      environment.data(), nullptr, &start, &process);
  const std::string reason = last_error();
  CloseHandle(start.hStdOutput);
  if (started == FALSE) {
    CloseHandle(output);
    fail_to_start(program, reason);
  }
  AssignProcessToJobObject(job_that_ends_with_this_process(), process.hProcess);
  CloseHandle(process.hThread);
  process_ = reinterpret_cast<intptr_t>(process.hProcess);
  output_ = reinterpret_cast<intptr_t>(output);
}

ChildProcess::~ChildProcess() {
  finish();
  CloseHandle(as_handle(output_));
}

// An anonymous pipe cannot be waited on with a timeout, so it is polled.
std::optional<std::string> ChildProcess::read_line(std::chrono::milliseconds timeout) {
  constexpr DWORD kPollMilliseconds = 10;
  const Clock::time_point deadline = Clock::now() + timeout;
  while (unread_.find('\n') == std::string::npos) {
    if (output_ended_ || Clock::now() >= deadline) {
      return std::nullopt;
    }
    DWORD count = 0;
    std::array<char, 4096> bytes{};
    if (PeekNamedPipe(as_handle(output_), nullptr, 0, nullptr, &count, nullptr) == FALSE) {
      output_ended_ = true;
    } else if (count == 0) {
      Sleep(kPollMilliseconds);
    } else if (ReadFile(as_handle(output_), bytes.data(), DWORD{sizeof(bytes)}, &count, nullptr)) {
      unread_.append(bytes.data(), count);
    }
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  std::erase(line, '\r');
  return line;
}

ChildProcess::Ending ChildProcess::finish() {
  const HANDLE process = as_handle(std::exchange(process_, 0));
  if (process == nullptr) {
    return Ending::other;
  }
  // The pipe closes a moment before the status is there.
  constexpr DWORD kExitMilliseconds = 1000;
  if (WaitForSingleObject(process, output_ended_ ? kExitMilliseconds : 0) != WAIT_OBJECT_0) {
    TerminateProcess(process, EXIT_FAILURE);
  }
  DWORD status = 0;
  GetExitCodeProcess(process, &status);
  CloseHandle(process);
  if (!output_ended_) {
    return Ending::silent;
  }
  return is_crash(status) ? Ending::crashed : Ending::other;
}

}  // namespace tfdml::os
