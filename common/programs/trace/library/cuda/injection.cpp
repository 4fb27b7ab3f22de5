// The CUDA driver loads the library that CUDA_INJECTION64_PATH names, and calls
// InitializeInjection. CUPTI then reports the driver's calls, whichever runtime or library makes
// them.
#include <utility>

#include "programs/trace/library/cuda/activities.hpp"
#include "programs/trace/library/cuda/gpu_steps.hpp"
#include "programs/trace/library/cuda/loop_clock.hpp"

namespace parity::trace {
namespace {

using CallKind = Call::Kind;

/// The tracer's own calls must not be traced, nor break a capture that is under way.
class OwnCalls {
 public:
  OwnCalls() {
    active = true;
    cuda_.cuThreadExchangeStreamCaptureMode(&mode_);
  }
  ~OwnCalls() {
    cuda_.cuThreadExchangeStreamCaptureMode(&mode_);
    active = false;
  }
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;

  static inline thread_local bool active = false;

 private:
  const Api& cuda_ = api();
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

bool is_step(const Call& call) { return call.kind <= CallKind::fill; }

class GpuTracer {
 public:
  explicit GpuTracer(Recorder& recorder) : recorder_(recorder), mapped_(recorder) {}

  void start();
  void on_call(CUpti_CallbackId id, const CUpti_CallbackData& data);
  void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data);

 private:
  struct Known {
    Decoder decode = nullptr;
    bool per_thread = false;
  };

  bool records_times() const { return !recorder_.in_lockstep() && clock_ == nullptr; }
  bool is_captured(const Call& call) const;
  bool adopt(CUcontext context);
  void describe_gpu();
  void before(const Call& call, const CUpti_CallbackData& data);
  void begin_launch(const Call& call, const CUpti_CallbackData& data);
  void after(const Call& call, CUcontext context, bool succeeded);
  void settle();
  template <class Work>
  void attempt(const Work& work);
  /// Memory may be freed while any context is current.
  template <class Work>
  void in_context(const Work& work) {
    api().check(api().cuCtxPushCurrent(context_));
    work();
    api().check(api().cuCtxPopCurrent(nullptr));
  }

  Recorder& recorder_;
  std::vector<Known> known_;  ///< by callback number
  CUcontext context_ = nullptr;
  MappedMemory mapped_;
  DeviceVariables variables_;
  std::optional<GpuSteps> steps_;
  LoopClock* clock_ = LoopClock::if_asked(recorder_);
  bool may_capture_ = false;
  bool failed_ = false;
  bool has_other_context_ = false;
};

/// A failure ends the fingerprints, and never the program.
template <class Work>
void GpuTracer::attempt(const Work& work) {
  const std::lock_guard lock(recorder_.mutex);
  if (failed_) return;
  const OwnCalls own_calls;
  try {
    work();
  } catch (const std::exception& error) {
    if (steps_) steps_->arrays().scanner().collect();
    failed_ = true;
    recorder_.log().add_fact("failure", error.what());
  }
}

void GpuTracer::describe_gpu() {
  const Api& cuda = api();
  CUdevice device = 0;
  std::array<char, 256> name{};
  int version = 0;
  cuda.cuCtxGetDevice(&device);
  cuda.cuDeviceGetName(name.data(), name.size() - 1, device);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    cuda.cuDeviceGetAttribute(&value, which, device);
    return std::to_string(value);
  };
  cuda.cuDriverGetVersion(&version);
  Log& log = recorder_.log();
  log.add_fact("gpu", name.data());
  log.add_fact("compute capability", attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) + "." +
                                         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  std::string limits;
  for (const auto which : {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, CU_DEVICE_ATTRIBUTE_CLOCK_RATE,
                           CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
                           CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR,
                           CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR,
                           CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR}) {
    limits += attribute(which) + " ";
  }
  log.add_fact("limits", limits);
  log.add_fact("driver",
               std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10));
}

/// The first context that allocates or launches is the one traced.
bool GpuTracer::adopt(CUcontext context) {
  if (context == nullptr) return false;
  if (context_ == nullptr) {
    context_ = context;
    recorder_.uses_gpu = true;
    describe_gpu();
    // Registered after the driver's and the runtime's own, so it runs while they still work.
    std::atexit(Recorder::finish);
    if (recorder_.wants_values()) steps_.emplace(recorder_, mapped_, variables_);
  }
  if (context != context_ && !std::exchange(has_other_context_, true)) {
    recorder_.name_untraced("a second device or context in one process");
  }
  return context == context_;
}

bool GpuTracer::is_captured(const Call& call) const {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (!may_capture_ || !(is_step(call) || call.in_stream_order)) return false;
  return api().cuStreamIsCapturing(call.stream, &status) != CUDA_SUCCESS ||
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void GpuTracer::settle() {
  if (context_ == nullptr) return;
  const Api& cuda = api();
  cuda.check(cuda.cuCtxPushCurrent(context_));
  if (steps_) {
    steps_->arrays().keep_all();
  } else {
    cuda.cuCtxSynchronize();
  }
  cuda.cuCtxPopCurrent(nullptr);
}

void GpuTracer::begin_launch(const Call& call, const CUpti_CallbackData& data) {
  const KokkosKernel* kokkos = kokkos_kernels().empty() ? nullptr : &kokkos_kernels().back();
  const std::string_view label = kokkos != nullptr ? kokkos->label : std::string_view();
  const std::string_view symbol = data.symbolName != nullptr ? data.symbolName : "";
  const auto names = [&](const char* part) { return symbol.find(part) != std::string_view::npos; };
  // A Kokkos that loads no tool still has its patterns in its kernels' names.
  const bool reduces =
      kokkos != nullptr ? kokkos->reduces : names("14ParallelReduce") || names("ParallelScan");
  const std::uint32_t kernel = recorder_.log().kernel(Action::gpu_kernel, reduces, label, symbol);
  if (records_times()) expect_activity(data.correlationId, kernel);
  if (!steps_) return;
  recorder_.add_launch_place(kernel, symbol);
  steps_->begin_launch(call, {kernel, reduces, is_kokkos_own(label) || sets_up_kokkos(symbol)});
}

void GpuTracer::before(const Call& call, const CUpti_CallbackData& data) {
  if (call.kind == CallKind::leave_stream) may_capture_ = true;
  if (call.kind == CallKind::end_context && steps_) settle();
  if (call.kind == CallKind::unsupported) recorder_.name_untraced(call.what);
  if (call.kind == CallKind::unshare || call.kind == CallKind::release)
    mapped_.release(call.address);
  if (is_captured(call) || (is_step(call) && !adopt(data.context))) return;
  if (call.kind == CallKind::launch) return begin_launch(call, data);
  if (!steps_) return;
  switch (call.kind) {
    case CallKind::launch_graph:
      return steps_->begin_launch(
          call, {recorder_.log().kernel(Action::gpu_kernel, false, "(graph)", ""), false, false});
    case CallKind::copy:
    case CallKind::fill: return steps_->begin_copy_or_fill(call);
    case CallKind::release: return in_context([&] { steps_->arrays().release(call); });
    case CallKind::leave_stream: return steps_->arrays().scanner().leave();
    case CallKind::expose: return steps_->expose(call.address);
    case CallKind::unload:
      steps_->forget_modules();
      return in_context([&] { steps_->arrays().before_unload(); });
    default: return;
  }
}

void GpuTracer::after(const Call& call, CUcontext context, bool succeeded) {
  if (call.kind == CallKind::share && recorder_.wants_values()) mapped_.add(call);
  if (is_captured(call) || (call.kind == CallKind::allocate && !adopt(context))) return;
  if (steps_ && call.kind == CallKind::unload) in_context([&] { steps_->arrays().after_unload(); });
  if (!steps_ || context != context_) return;
  if (call.kind == CallKind::allocate) steps_->arrays().allocate(call);
  if (call.kind == CallKind::hold) steps_->begin_hold(call.stream);
  if (is_step(call)) steps_->end_step(call, succeeded);
  if (succeeded) steps_->order().follow(call);
  steps_->arrays().scanner().collect();
}

std::optional<Activity> activity_of(const Call& call) {
  switch (call.kind) {
    case CallKind::allocate:
    case CallKind::release:
    case CallKind::share:
    case CallKind::unshare: return Activity::allocation;
    case CallKind::wait: return Activity::wait;
    case CallKind::copy: return call.in_stream_order ? std::nullopt : std::optional(Activity::wait);
    default: return std::nullopt;
  }
}

void GpuTracer::on_call(CUpti_CallbackId id, const CUpti_CallbackData& data) {
  // One call may make others, and only the outer one counts.
  thread_local int depth = 0;
  thread_local std::uint64_t start_ns = 0;
  const bool enters = data.callbackSite == CUPTI_API_ENTER;
  if (OwnCalls::active || id >= known_.size() || known_[id].decode == nullptr) return;
  if (!enters && depth == 0) return;
  depth += enters ? 1 : -1;
  if (depth > (enters ? 1 : 0)) return;
  const bool returned =
      !enters && *static_cast<const CUresult*>(data.functionReturnValue) == CUDA_SUCCESS;
  Call call = known_[id].decode(data.functionParams, returned);
  if (call.stream == nullptr) {
    call.stream = known_[id].per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
  }
  if (clock_ != nullptr) {
    if (context_ == nullptr && returned && call.kind <= CallKind::allocate)
      attempt([&] { adopt(data.context); });
    ++depth;
    enters ? clock_->before(call) : clock_->after(call);
    --depth;
    return;
  }
  // No other thread's step may come between a step and its looks.
  const bool excludes = is_step(call) && recorder_.wants_values();
  const std::optional<Activity> activity =
      recorder_.wants_values() ? std::nullopt : activity_of(call);
  if (enters) {
    if (excludes) recorder_.mutex.lock();
    if (Recorder::get() != nullptr) attempt([&] { before(call, data); });
    if (activity) start_ns = Recorder::now_ns();
    return;
  }
  if (Recorder::get() != nullptr) {
    if (activity) recorder_.log().add(SpanRecord{*activity, none, start_ns, Recorder::now_ns()});
    if (returned || is_step(call)) attempt([&] { after(call, data.context, returned); });
  }
  if (excludes) recorder_.mutex.unlock();
}

void GpuTracer::on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
    return variables_.read_module(module.pCubin, module.cubinSize);
  }
  const std::lock_guard lock(recorder_.mutex);
  if (data.context != context_) return;
  context_ = nullptr;
  steps_.reset();
  variables_.forget_modules();
  mapped_.release_all();
}

void CUPTIAPI on_callback(void* user, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
  auto& tracer = *static_cast<GpuTracer*>(user);
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    tracer.on_call(id, *static_cast<const CUpti_CallbackData*>(data));
  } else if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    tracer.on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
  }
}

void GpuTracer::start() {
  const Api& cuda = api();
  CUpti_SubscriberHandle subscriber = nullptr;
  cuda.check(cuda.cuptiSubscribe(&subscriber, on_callback, this));
  // The installed CUPTI may know more calls than the headers did, or fewer.
  constexpr CUpti_CallbackId longest_gap = 64;
  for (CUpti_CallbackId id = 1; id < known_.size() + longest_gap; ++id) {
    const char* name = nullptr;
    if (cuda.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS ||
        name == nullptr)
      continue;
    known_.resize(id + 1);
    known_[id] = {decoder_for(name), uses_per_thread_stream(name)};
  }
  for (CUpti_CallbackId id = 1; id < known_.size(); ++id) {
    if (known_[id].decode != nullptr)
      cuda.check(cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id));
  }
  cuda.check(cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                                      CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING));
  if (recorder_.wants_values()) {
    cuda.check(cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                                        CUPTI_CBID_RESOURCE_MODULE_LOADED));
  }
  if (records_times()) start_activities(recorder_.log(), Recorder::now_ns());
  recorder_.traces_cuda = true;
  recorder_.at_exit([this] {
    attempt([this] {
      settle();
      mapped_.release_all();
    });
    if (records_times()) flush_activities();
    if (clock_ != nullptr) clock_->finish();
  });
  gpu_hooks().label = [this](std::uintptr_t base, std::string_view label) {
    mapped_.label(base, label);
    if (steps_) steps_->arrays().label(base, label);
  };
  gpu_hooks().kokkos_started = [this] {
    if (context_ == nullptr) return;
    if (clock_ != nullptr) return clock_->restart();
    if (steps_) steps_->kokkos_has_started();
    const std::uint64_t now = Recorder::now_ns();
    recorder_.log().add(SpanRecord{Activity::start_up, none, now, now});
  };
}

}  // namespace

extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  static bool started = false;
  Recorder* recorder = Recorder::get();
  if (recorder == nullptr || std::exchange(started, true)) return 1;
  try {
    static auto* const tracer = new GpuTracer(*recorder);
    tracer->start();
  } catch (const std::exception& error) {
    recorder->log().begin();
    recorder->log().add_fact("no cuda", error.what());
  }
  return 1;
}

}  // namespace parity::trace
