// Optional, header-only adapter for the Kokkos side of a pair. It is compiled against the user's
// own Kokkos, which keeps the harness free of any Kokkos version.
#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "parity/catalogue.hpp"

namespace parity {

template <class Space>
inline constexpr bool is_gpu = !Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

/// The type of the Views that `as_view` returns by default. The workspace owns their memory.
template <class Data, class Space, unsigned traits = 0>
using BufferView = Kokkos::View<Data, Kokkos::LayoutRight, typename Space::memory_space,
                                Kokkos::MemoryTraits<Kokkos::Unmanaged | traits>>;

namespace detail {

/// Initialises Kokkos unless the program has. It can start only once, so it stays up until exit.
inline void start_kokkos(const StartOptions& options) {
  if (Kokkos::is_initialized()) return;
#ifdef KOKKOS_ENABLE_OPENMP
  // Kokkos 3 and 4 spell this argument differently, but both follow OpenMP's thread count.
  if (omp_get_max_threads() < options.team_size) omp_set_num_threads(options.team_size);
#endif
  std::vector<std::string> words{"parity"};
  if (is_gpu<Kokkos::DefaultExecutionSpace>) {
    words.push_back(concat("--kokkos-device-id=", options.device));
  }
  // Kokkos 3 prints advice on thread binding to standard output.
  if (options.kokkos_arguments.empty()) words.emplace_back("--kokkos-disable-warnings");
  words.insert(words.end(), options.kokkos_arguments.begin(), options.kokkos_arguments.end());

  std::vector<char*> pointers(words.size() + 1, nullptr);
  std::transform(words.begin(), words.end(), pointers.begin(),
                 [](std::string& word) { return word.data(); });
  int count = static_cast<int>(words.size());
  try {
    Kokkos::initialize(count, pointers.data());
  } catch (const std::exception& error) {
    if (options.kokkos_arguments.empty()) throw;
    refuse("Kokkos does not accept ", join(options.kokkos_arguments, " "), " (", error.what(),
           "); --kokkos-help lists what it takes");
  }
  // After a kernel fault the CUDA context is lost, and Kokkos would abort while finalising.
  std::atexit([] {
    if (Kokkos::is_initialized() && !gpu_is_lost()) Kokkos::finalize();
  });
}

template <class Space>
class KokkosBackend final : public Backend {
 public:
  explicit KokkosBackend(std::string name) : name_(std::move(name)) {}
  KokkosBackend(const KokkosBackend&) = delete;
  KokkosBackend& operator=(const KokkosBackend&) = delete;
  ~KokkosBackend() override {
    // An instance must not be destroyed after finalize, nor can it be on a lost GPU.
    if (instance_ && (!Kokkos::is_initialized() || gpu_is_lost())) {
      // Kept reachable, so that a leak checker does not report it.
      // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): the process is ending anyway.
      static auto* const abandoned = new std::vector<std::unique_ptr<Space>>;
      abandoned->push_back(std::move(instance_));
    }
  }

  std::string name() const override { return name_; }
  Side side() const override { return Side::kokkos; }
  bool on_gpu() const override { return is_gpu<Space>; }
  bool needs_gpu() const override { return is_gpu<Kokkos::DefaultExecutionSpace>; }
  std::string space() const override { return Space::name(); }
  std::string version() const override {
    return concat(KOKKOS_VERSION / 10000, '.', KOKKOS_VERSION / 100 % 100, '.',
                  KOKKOS_VERSION % 100);
  }
  int threads() const override { return is_gpu<Space> ? 0 : instance().concurrency(); }

  void start(const StartOptions& options) override {
    start_kokkos(options);
    if (instance_) return;
    if constexpr (is_gpu<Space>) {
      // Kokkos counts among KOKKOS_VISIBLE_DEVICES, and a program may have started it elsewhere.
      if (const int device = Space().cuda_device(); device != options.device) {
        throw BackendError(concat("Kokkos started on device ", device, ", not on device ",
                                  options.device,
                                  "; check KOKKOS_VISIBLE_DEVICES and Kokkos's own arguments"));
      }
      instance_ = std::make_unique<Space>(options.stream);
    } else {
      instance_ = std::make_unique<Space>();
    }
  }
  void fence() override {
    if (!is_gpu<Space>) instance().fence();
  }

  std::shared_ptr<std::byte> allocate(const std::string& label, std::size_t bytes) override {
    using Memory = typename Space::memory_space;
    return {static_cast<std::byte*>(Kokkos::kokkos_malloc<Memory>(label, bytes)),
            [](std::byte* memory) {
              if (!gpu_is_lost()) Kokkos::kokkos_free<Memory>(memory);
            }};
  }

  void with_labels(LabelListener listener, const std::function<void()>& launch) override {
    namespace tools = Kokkos::Tools::Experimental;
    struct Restore {
      tools::EventSet before = tools::get_callbacks();
      ~Restore() { tools::set_callbacks(before); }
    } const restore;
    tools::set_begin_parallel_for_callback(listener);
    tools::set_begin_parallel_reduce_callback(listener);
    tools::set_begin_parallel_scan_callback(listener);
    launch();
  }

  const Space& instance() const { return *instance_; }

 private:
  std::string name_;
  std::unique_ptr<Space> instance_;
};

template <class View, class T, std::size_t... dimension>
View wrap(const Buffer<T>& buffer, std::index_sequence<dimension...> /*dynamic*/) {
  return View(buffer.data, static_cast<std::size_t>(buffer.shape[dimension])...);
}

template <class View>
constexpr Order order_of() {
  using Layout = typename View::array_layout;
  static_assert(
      std::is_same_v<Layout, Kokkos::LayoutLeft> || std::is_same_v<Layout, Kokkos::LayoutRight>,
      "take a LayoutLeft or LayoutRight View; it converts to LayoutStride");
  return std::is_same_v<Layout, Kokkos::LayoutLeft> ? Order::column_major : Order::row_major;
}

}  // namespace detail

/// Adds the back end `kokkos`: Kokkos's default space.
inline void add_kokkos_backend(Catalogue& catalogue) {
  catalogue.add(std::make_shared<detail::KokkosBackend<Kokkos::DefaultExecutionSpace>>("kokkos"));
}

/// For kernels templated on their space: also adds `kokkos-host`, if the host space is another.
inline void add_kokkos_backends(Catalogue& catalogue) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  add_kokkos_backend(catalogue);
  if (!std::is_same_v<Kokkos::DefaultExecutionSpace, Host>) {
    catalogue.add(std::make_shared<detail::KokkosBackend<Host>>("kokkos-host"));
  }
}

/// The execution space instance to launch on: on a GPU, it wraps the harness's stream.
template <class Space = Kokkos::DefaultExecutionSpace>
const Space& space_of(const Workspace& workspace) {
  const auto* backend = dynamic_cast<detail::KokkosBackend<Space>*>(&workspace.backend());
  if (backend == nullptr) {
    throw BackendError(
        concat("this kernel was not written for the space ", workspace.backend().space()));
  }
  return backend->instance();
}

/// Calls `prepare(space)` with the workspace's instance, for kernels templated on their space.
template <class Function>
Launch with_space(const Workspace& workspace, const Function& prepare) {
  if (workspace.backend().on_gpu()) return prepare(space_of(workspace));
  return prepare(space_of<Kokkos::DefaultHostExecutionSpace>(workspace));
}

/// A buffer as a View of the same rank and extents.
template <class View, class T>
View as_view(const Buffer<T>& buffer) {
  constexpr std::size_t rank = View::traits::dimension::rank;
  constexpr std::size_t dynamic_rank = View::traits::dimension::rank_dynamic;
  if (buffer.shape.size() != rank) {
    refuse("an array of shape ", describe(buffer.shape), " cannot be a View of rank ", rank);
  }
  View view = detail::wrap<View>(buffer, std::make_index_sequence<dynamic_rank>{});
  for (std::size_t dimension = dynamic_rank; dimension < rank; ++dimension) {
    if (static_cast<std::int64_t>(view.extent(dimension)) != buffer.shape[dimension]) {
      refuse("an array of shape ", describe(buffer.shape),
             " does not fit the View's fixed extents");
    }
  }
  return view;
}

/// The workspace's buffers as Views of any rank and of either layout. Element (i, j) is the same
/// element whatever the layout: the workspace transposes on upload and download, untimed.
template <class View>
View input_view(Workspace& workspace, const std::string& name) {
  using T = typename View::non_const_value_type;
  const Buffer<const T> buffer = workspace.input<T>(name, detail::order_of<View>());
  // Existing kernels often take a mutable View of what they only read.
  return as_view<View>(Buffer<T>{const_cast<T*>(buffer.data), buffer.size, buffer.shape});
}
template <class View>
View output_view(Workspace& workspace, const std::string& name) {
  return as_view<View>(workspace.output<typename View::value_type>(name, detail::order_of<View>()));
}
template <class View>
View in_place_view(Workspace& workspace, const std::string& name) {
  return as_view<View>(
      workspace.in_place<typename View::value_type>(name, detail::order_of<View>()));
}

/// Makes a View that the application owns the home of the named array: see `Workspace::bind`.
template <class View>
void bind_view(Workspace& workspace, const std::string& name, const View& view) {
  Shape shape(View::traits::dimension::rank);
  for (std::size_t dimension = 0; dimension < shape.size(); ++dimension) {
    shape[dimension] = static_cast<std::int64_t>(view.extent(dimension));
  }
  if (shape != workspace.shape(name) || !view.span_is_contiguous()) {
    refuse("'", name, "' has shape ", describe(workspace.shape(name)), ", but its View is ",
           view.span_is_contiguous() ? describe(shape) : "padded");
  }
  workspace.bind(name, view.data(), detail::order_of<View>());
  workspace.keep(view);
}

}  // namespace parity
