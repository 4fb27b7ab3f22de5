#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "parity/backend.hpp"
#include "parity/problem.hpp"

namespace parity {

/// Row-major elements in a back end's memory, aligned to 256 bytes. Converts to a raw pointer.
template <class T>
struct Buffer {
  T* data = nullptr;
  std::int64_t size = 0;
  Shape shape;

  operator T*() const { return data; }
};

/// How an array's elements lie in a back end's memory. On the host they are always row-major.
enum class Order { row_major, column_major };

/// One back end's buffers for one problem. It owns them so that it can guard both ends of each,
/// poison or restore them before every run, and download the results.
class Workspace {
 public:
  /// `bare` leaves out guards and poison, which would blind a memory checker.
  Workspace(const Problem& problem, Backend& backend, bool bare = false);
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  const Problem& problem() const { return problem_; }
  const Parameters& parameters() const { return problem_.parameters; }
  Backend& backend() const { return backend_; }

  /// The `cudaStream_t` to launch on; null on the host.
  CUstream_st* stream() const;
  /// The GPU's multiprocessors, or 0 on the host. For sizing a grid, never for ordering sums.
  int multiprocessors() const;

  /// Uploads an input or derived array.
  template <class T>
  Buffer<const T> input(const std::string& name, Order order = Order::row_major) {
    return typed<const T>(add(Role::input, name, element_of<T>(), order));
  }
  /// An output, poisoned before each run.
  template <class T>
  Buffer<T> output(const std::string& name, Order order = Order::row_major) {
    return typed<T>(add(Role::output, name, element_of<T>(), order));
  }
  /// An input that is also the output of that name, restored before each run.
  template <class T>
  Buffer<T> in_place(const std::string& name, Order order = Order::row_major) {
    return typed<T>(add(Role::in_place, name, element_of<T>(), order));
  }
  /// An output in host memory, such as the scalar that a blocking reduction returns.
  template <class T>
  Buffer<T> host_output(const std::string& name, Order order = Order::row_major) {
    return typed<T>(add(Role::host_output, name, element_of<T>(), order));
  }
  /// Working memory, poisoned before each run: the launch must initialise it.
  template <class T>
  Buffer<T> temporary(const std::string& label, std::int64_t count) {
    return {static_cast<T*>(add_temporary(label, count, sizeof(T))), count, {count}};
  }
  /// Uploads a table that does not depend on the input, such as a wheel.
  template <class T>
  Buffer<const T> constant(const std::string& label, const std::vector<T>& values) {
    return typed<const T>(add_constant(label, Array::from(values)));
  }

  /// Makes memory that the application owns, on the host or the GPU, the home of an array. It is
  /// filled, restored and read like the workspace's own, but has no guards.
  template <class T>
  void bind(const std::string& name, T* memory, Order order = Order::row_major) {
    add(role_of(name), name, element_of<T>(), order, reinterpret_cast<std::byte*>(memory));
  }
  /// An input in host memory, for an application that uploads for itself.
  template <class T>
  Buffer<const T> host_input(const std::string& name, Order order = Order::row_major) {
    return typed<const T>(add(Role::host_input, name, element_of<T>(), order));
  }
  /// Untimed. Puts the application back to its starting state before every launch.
  void on_reset(std::function<void()> hook) { reset_hooks_.push_back(std::move(hook)); }
  /// Untimed. Brings the application's results into the outputs before they are read. It is also
  /// called once before any launch, to learn what a kernel that does nothing would give.
  void on_collect(std::function<void()> hook) { collect_hooks_.push_back(std::move(hook)); }
  /// Keeps `value` alive for as long as the workspace.
  template <class T>
  T& keep(T value) {
    return make<T>(std::move(value));
  }
  /// Makes an object that lives as long as the workspace.
  template <class T, class... Arguments>
  T& make(Arguments&&... arguments) {
    const auto made = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    kept_.push_back(made);
    return *made;
  }
  /// An integer parameter.
  std::int64_t size(const std::string& name) const { return parameters().integer(name); }
  /// Of an input, an output or an array of structs.
  Shape shape(const std::string& name) const;

  /// Poisons and restores buffers, in order with the launches that follow. Each `round` uses
  /// another poison, as does each back end.
  void reset(int round = 0);
  /// Waits for all of the back end's work, on any stream.
  void wait() const;
  /// Waits for the back end and returns every output.
  Arrays download();
  /// Whether an output can hold anything but poison before a launch.
  bool starts_with_results() const;

  struct Overrun {
    std::string buffer;
    std::string place;  ///< "before the start" or "past the end"
  };
  /// The buffers that were written outside their bounds.
  std::vector<Overrun> overruns();
  /// One sentence for each buffer that was written outside its bounds.
  std::vector<std::string> damaged_guards();
  /// The bytes of all buffers, without the harness's guards and restore copies.
  std::size_t size_bytes() const;
  /// The buffers in the back end's memory that a launch may write.
  std::vector<Buffer<const std::byte>> writable() const;

 private:
  enum class Role { input, output, in_place, host_input, host_output, temporary };
  struct Slot;
  struct Element {
    std::optional<Type> type;  ///< none for a struct
    std::size_t bytes;
  };

  template <class T>
  static Element element_of() {
    static_assert(std::is_trivially_copyable_v<T>, "arrays hold numbers or plain structs");
    Element element{std::nullopt, sizeof(T)};
    if constexpr (std::is_arithmetic_v<T>) element.type = type_of<T>();
    return element;
  }
  template <class T>
  static Buffer<T> typed(const Buffer<std::byte>& raw) {
    return {reinterpret_cast<T*>(raw.data), raw.size, raw.shape};
  }
  Role role_of(const std::string& name) const;
  void require_match(Role role, const std::string& name, const Element& element) const;
  Buffer<std::byte> add(Role role, const std::string& name, const Element& element, Order order,
                        std::optional<std::byte*> bound = std::nullopt);
  Buffer<std::byte> add_constant(const std::string& label, const Array& values);
  void* add_temporary(const std::string& label, std::int64_t count, std::size_t element_bytes);
  Slot& allocate(Role role, const std::string& name, std::size_t bytes);

  const Problem& problem_;
  Backend& backend_;
  std::size_t guard_bytes_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::vector<std::shared_ptr<void>> kept_;
  std::vector<std::function<void()>> reset_hooks_;
  std::vector<std::function<void()>> collect_hooks_;
};

/// Enqueues one whole run on the workspace's stream. This is what is timed.
using Launch = std::function<void()>;

/// Takes its buffers from the workspace and returns the launch. Untimed.
using Prepare = std::function<Launch(Workspace&)>;

}  // namespace parity
