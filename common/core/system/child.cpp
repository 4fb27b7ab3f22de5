#include "core/system/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <utility>

#include "parity/error.hpp"

namespace parity {
namespace {

constexpr int poll_ms = 20;

std::atomic<pid_t> foreground_child{0};

struct Children {
  std::mutex mutex;
  std::set<pid_t> leaders;
  bool are_stopped = false;
} children;

std::vector<char*> c_strings(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::transform(texts.begin(), texts.end(), pointers.begin(),
                 [](std::string& text) { return text.data(); });
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (variables.count({*entry, std::strcspn(*entry, "=")}) == 0) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : variables) entries.push_back(concat(name, '=', value));
  return entries;
}

std::array<int, 2> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw BackendError(concat("cannot make a pipe: ", std::strerror(errno)));
  }
  return ends;
}

/// A file is opened anew, so that a child can seek in it. Gives -1 for any other input.
int reopen_input() {
  struct stat status {};
  if (fstat(STDIN_FILENO, &status) != 0 || !S_ISREG(status.st_mode)) return -1;
  const int file = open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC);
  if (file >= 0) lseek(file, lseek(STDIN_FILENO, 0, SEEK_CUR), SEEK_SET);
  return file;
}

/// The living processes in the session of `leader`, or descended from those. `timeout` and mpirun
/// make groups of their own, which a signal to the leader's would miss.
std::set<pid_t> family_of(pid_t leader, std::set<pid_t> family) {
  std::map<pid_t, pid_t> parents;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", gone)) {
    const auto pid = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    std::string status;
    if (pid == 0 || !std::getline(std::ifstream(entry.path() / "stat"), status)) continue;
    std::istringstream fields(status.substr(status.rfind(')') + 1));
    char state = 'Z';
    pid_t parent = 0;
    pid_t group = 0;
    pid_t session = 0;
    if (!(fields >> state >> parent >> group >> session) || state == 'Z') continue;
    parents[pid] = parent;
    if (session == leader) family.insert(pid);
  }
  for (std::size_t known = 0; known != family.size();) {
    known = family.size();
    for (const auto& [pid, parent] : parents) {
      if (family.count(parent) > 0) family.insert(pid);
    }
  }
  for (auto pid = family.begin(); pid != family.end();) {
    pid = parents.count(*pid) > 0 ? std::next(pid) : family.erase(pid);
  }
  return family;
}

void stop_family(pid_t leader) {
  constexpr int polls_of_grace = 1000 / poll_ms;
  std::set<pid_t> family;
  for (int poll = 0; poll < 3 * polls_of_grace && !(family = family_of(leader, family)).empty();
       ++poll) {
    for (const pid_t pid : family) {
      if (poll == 0 || poll >= polls_of_grace) kill(pid, poll == 0 ? SIGTERM : SIGKILL);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(poll_ms));
  }
}

}  // namespace

std::optional<std::string> SharedInput::read_from(std::size_t offset) {
  constexpr std::size_t piece_bytes = 4096;
  const std::lock_guard lock(mutex_);
  pollfd waiting{STDIN_FILENO, POLLIN, 0};
  has_ended_ = has_ended_ || isatty(STDIN_FILENO) != 0;
  if (offset == read_.size() && !has_ended_ && poll(&waiting, 1, 0) == 1) {
    std::array<char, piece_bytes> piece{};
    const ssize_t got = read(STDIN_FILENO, piece.data(), piece.size());
    has_ended_ = got == 0 || (got < 0 && errno != EINTR && errno != EAGAIN);
    read_.append(piece.data(), std::max<ssize_t>(got, 0));
  }
  if (offset == read_.size() && has_ended_) return std::nullopt;
  return read_.substr(offset, piece_bytes);
}

Child::Child(const ChildSetup& setup) : setup_(setup) {
  std::vector<std::string> environment = environment_with(setup.variables);
  const std::array<std::array<int, 2>, 2> outputs = {make_pipe(), make_pipe()};
  std::array<int, 2> input = {setup.input != nullptr ? reopen_input() : -1, -1};
  if (input[0] < 0 && setup.input != nullptr) input = make_pipe();

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (!setup.in_foreground) {
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  if (input[0] >= 0) posix_spawn_file_actions_adddup2(&files, input[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, outputs[0][1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, outputs[1][1], STDERR_FILENO);
  if (!setup.folder.empty()) posix_spawn_file_actions_addchdir_np(&files, setup.folder.c_str());
  int error = ECANCELED;
  {
    const std::lock_guard lock(children.mutex);
    if (!children.are_stopped) {
      error = posix_spawnp(&pid_, setup_.words.front().c_str(), &files, &attributes,
                           c_strings(setup_.words).data(), c_strings(environment).data());
    }
    if (error == 0 && !setup.in_foreground) children.leaders.insert(pid_);
  }
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  for (const int end : {input[0], outputs[0][1], outputs[1][1]}) close(end);
  if (error != 0) {
    for (const int end : {input[1], outputs[0][0], outputs[1][0]}) close(end);
    throw BackendError(concat("cannot run ", setup.words.front(), ": ", std::strerror(error)));
  }
  if (setup.in_foreground) foreground_child = pid_;
  server_ = std::thread([=] { serve(input[1], {outputs[0][0], outputs[1][0]}); });
}

Child::~Child() {
  if (server_.joinable()) wait(0);
}

/// Gives whether the pipe is still open.
bool Child::take_output(int stream, int pipe) {
  std::array<char, 1 << 16> piece{};
  const ssize_t got = read(pipe, piece.data(), piece.size());
  if (got <= 0) return got < 0 && errno == EINTR;
  for (ssize_t passed = 0; setup_.in_foreground && passed < got;) {
    const ssize_t done = write(STDOUT_FILENO + stream, piece.data() + passed, got - passed);
    if (done < 0 && errno != EINTR && errno != EAGAIN) break;
    passed += std::max<ssize_t>(done, 0);
  }
  std::string& text = ending_.output[stream].append(piece.data(), got);
  if (text.size() > setup_.most_output) {
    text.erase(text.size() / 4, text.size() / 2);
    ending_.output_is_cut = true;
  }
  return true;
}

void Child::serve(int input, std::array<int, 2> outputs) {
  // A child need not read all of its input.
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
  std::array<pollfd, 3> pipes = {
      {{outputs[0], POLLIN, 0}, {outputs[1], POLLIN, 0}, {input, POLLOUT, 0}}};
  const auto shut = [](pollfd& pipe) { close(std::exchange(pipe.fd, -1)); };
  std::size_t fed = 0;
  int status = 0;
  // What it left running may hold the pipes open, so after its end they are read only a little
  // more.
  for (int reads_left = -1; reads_left != 0; reads_left -= reads_left > 0 ? 1 : 0) {
    const bool is_silent = pipes[0].fd < 0 && pipes[1].fd < 0;
    const int ready = poll(pipes.data(), pipes.size(),
                           reads_left > 0 ? 0
                           : is_silent    ? 1
                                          : poll_ms);
    for (const int stream : {0, 1}) {
      if (ready > 0 && pipes[stream].revents != 0 && !take_output(stream, pipes[stream].fd))
        shut(pipes[stream]);
    }
    pipes[2].events = POLLOUT;
    if (ready > 0 && pipes[2].revents != 0) {
      const std::optional<std::string> piece = setup_.input->read_from(fed);
      if (!piece || (pipes[2].revents & POLLOUT) == 0 ||
          write(input, piece->data(), piece->size()) < 0) {
        shut(pipes[2]);
      } else if (piece->empty()) {
        pipes[2].events = 0;
      }
      fed += piece ? piece->size() : 0;
    }
    if (reads_left < 0 && waitpid(pid_, &status, WNOHANG) != 0) reads_left = 64;
  }
  std::for_each(pipes.begin(), pipes.end(), shut);
  if (setup_.in_foreground) foreground_child = 0;
  const std::lock_guard lock(mutex_);
  ending_.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  ending_.code = WIFSIGNALED(status) ? 0 : WEXITSTATUS(status);
  has_ended_ = true;
  ended_.notify_all();
}

bool Child::has_ended() {
  const std::lock_guard lock(mutex_);
  return has_ended_;
}

void Child::stop() {
  if (!setup_.in_foreground) return stop_family(pid_);
  signal_foreground_child(SIGKILL);
}

Ending Child::wait(std::optional<double> seconds) {
  constexpr double a_year = 3e7;
  std::unique_lock lock(mutex_);
  const bool timed_out = !ended_.wait_for(
      lock, std::chrono::duration<double>(std::min(seconds.value_or(a_year), a_year)),
      [this] { return has_ended_; });
  lock.unlock();
  stop();
  if (server_.joinable()) server_.join();
  const std::lock_guard registry(children.mutex);
  children.leaders.erase(pid_);
  ending_.timed_out = timed_out;
  return ending_;
}

void stop_children() {
  const std::lock_guard lock(children.mutex);
  children.are_stopped = true;
  std::for_each(children.leaders.begin(), children.leaders.end(), stop_family);
}

void signal_foreground_child(int signal) {
  if (const pid_t child = foreground_child; child != 0) kill(child, signal);
}

}  // namespace parity
