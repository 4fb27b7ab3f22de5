#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

struct CUstream_st;  // cudaStream_t is a pointer to this

namespace parity {

/// Which of a pair's two sources a back end runs.
enum class Side { cuda, kokkos };

struct StartOptions {
  int device = 0;
  CUstream_st* stream = nullptr;
  /// The largest host team that will be asked for.
  int team_size = 1;
  std::vector<std::string> kokkos_arguments;
};

/// A place where kernels run, and its memory.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::string name() const = 0;
  virtual Side side() const = 0;
  virtual bool on_gpu() const = 0;
  /// The execution space, such as "OpenMP".
  virtual std::string space() const = 0;
  /// The runtime's version, such as "4.7.1".
  virtual std::string version() const = 0;
  /// Whether it can only start on a machine with a usable GPU.
  virtual bool needs_gpu() const { return on_gpu(); }

  /// Called before each use, and only by commands that run kernels. Must be repeatable.
  virtual void start(const StartOptions& /*options*/) {}
  /// Host threads in use, once started; 0 for a GPU.
  virtual int threads() const { return 0; }
  /// Waits for work on the host. The harness waits for the GPU itself.
  virtual void fence() {}

  virtual std::shared_ptr<std::byte> allocate(const std::string& label, std::size_t bytes) = 0;

  using LabelListener = void (*)(const char* label, std::uint32_t device, std::uint64_t* id);
  /// Runs `launch`, and tells `listener` each kernel's label just before the kernel starts.
  virtual void with_labels(LabelListener /*listener*/, const std::function<void()>& launch) {
    launch();
  }
};

/// Whether a kernel fault has made the CUDA context unusable, so that nothing can be freed.
bool gpu_is_lost() noexcept;

}  // namespace parity
