// The CUDA driver loads the library that CUDA_INJECTION64_PATH names, and calls
// InitializeInjection. CUPTI then reports the driver's calls, whichever runtime or library makes
// them.
#include <utility>

#include "programs/trace/library/cuda/activities.hpp"
#include "programs/trace/library/cuda/gpu_arrays.hpp"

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
  explicit GpuTracer(Recorder& recorder) : recorder_(recorder) {}

  void start();
  void on_call(CUpti_CallbackId id, const CUpti_CallbackData& data);
  void on_context_gone(CUcontext context);

 private:
  struct Known {
    Decoder decode = nullptr;
    bool per_thread = false;
  };

  bool is_captured(const Call& call) const;
  bool adopt(CUcontext context);
  void describe_gpu();
  void before(const Call& call, const CUpti_CallbackData& data);
  void after(const Call& call, CUcontext context);
  void settle();
  template <class Work>
  void attempt(const Work& work);

  Recorder& recorder_;
  std::vector<Known> known_;  ///< by callback number
  CUcontext context_ = nullptr;
  std::optional<GpuArrays> arrays_;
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
    if (arrays_) arrays_->scanner().collect();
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
    if (recorder_.wants_values()) arrays_.emplace(recorder_);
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
  if (arrays_) {
    arrays_->settle();
  } else {
    cuda.cuCtxSynchronize();
  }
  cuda.cuCtxPopCurrent(nullptr);
}

void GpuTracer::before(const Call& call, const CUpti_CallbackData& data) {
  if (call.kind == CallKind::leave_stream) may_capture_ = true;
  if (call.kind == CallKind::end_context && arrays_) settle();
  if (call.kind == CallKind::unsupported) recorder_.name_untraced(call.what);
  if (is_captured(call) || (is_step(call) && !adopt(data.context))) return;
  if (call.kind == CallKind::launch) {
    const KokkosKernel* kokkos = kokkos_kernels().empty() ? nullptr : &kokkos_kernels().back();
    const std::uint32_t kernel =
        recorder_.log().kernel(Action::gpu_kernel, kokkos != nullptr && kokkos->reduces,
                               kokkos != nullptr ? kokkos->label : std::string_view(),
                               data.symbolName != nullptr ? data.symbolName : "");
    expect_activity(data.correlationId, kernel);
    if (arrays_) arrays_->begin_launch(call, kernel);
  }
  if (!arrays_) return;
  switch (call.kind) {
    case CallKind::launch_graph:
      recorder_.name_untraced("the kernels inside CUDA graphs, one by one");
      return arrays_->begin_launch(
          call, recorder_.log().kernel(Action::gpu_kernel, false, "(graph)", ""));
    case CallKind::copy:
    case CallKind::fill: return arrays_->begin_copy_or_fill(call);
    case CallKind::release: {
      // Memory may be freed while any context is current.
      api().check(api().cuCtxPushCurrent(context_));
      arrays_->release(call);
      return api().check(api().cuCtxPopCurrent(nullptr));
    }
    case CallKind::unshare: return arrays_->unshare(call);
    case CallKind::leave_stream: return arrays_->scanner().leave();
    case CallKind::unload: return arrays_->forget_functions();
    default: return;
  }
}

void GpuTracer::after(const Call& call, CUcontext context) {
  const bool gives_memory = call.kind == CallKind::allocate || call.kind == CallKind::share;
  if (is_captured(call) || (gives_memory && !adopt(context)) || !arrays_) return;
  if (call.kind == CallKind::allocate) arrays_->allocate(call);
  if (call.kind == CallKind::share) arrays_->share(call);
  if (is_step(call)) arrays_->end_step(call);
  arrays_->scanner().collect();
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
  // No other thread's step may come between a step and its looks.
  const bool excludes = is_step(call) && recorder_.wants_values();
  const std::optional<Activity> activity =
      recorder_.wants_values() ? std::nullopt : activity_of(call);
  if (enters) {
    if (excludes) recorder_.mutex.lock();
    if (Recorder::get() != nullptr) attempt([&] { before(call, data); });
    if (activity) start_ns = recorder_.now_ns();
    return;
  }
  if (Recorder::get() != nullptr) {
    if (activity) recorder_.log().add(SpanRecord{*activity, none, start_ns, recorder_.now_ns()});
    if (returned || is_step(call)) attempt([&] { after(call, data.context); });
  }
  if (excludes) recorder_.mutex.unlock();
}

void GpuTracer::on_context_gone(CUcontext context) {
  const std::lock_guard lock(recorder_.mutex);
  if (context != context_) return;
  context_ = nullptr;
  arrays_.reset();
}

void CUPTIAPI on_callback(void* user, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
  auto& tracer = *static_cast<GpuTracer*>(user);
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    tracer.on_call(id, *static_cast<const CUpti_CallbackData*>(data));
  } else if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    tracer.on_context_gone(static_cast<const CUpti_ResourceData*>(data)->context);
  }
}

void GpuTracer::start() {
  const Api& cuda = api();
  CUpti_SubscriberHandle subscriber = nullptr;
  known_.resize(CUPTI_DRIVER_TRACE_CBID_SIZE);
  cuda.check(cuda.cuptiSubscribe(&subscriber, on_callback, this));
  for (CUpti_CallbackId id = 1; id < known_.size(); ++id) {
    const char* name = nullptr;
    if (cuda.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS) continue;
    known_[id] = {decoder_for(name), uses_per_thread_stream(name)};
    if (known_[id].decode == nullptr) continue;
    cuda.check(cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id));
  }
  cuda.check(cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                                      CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING));
  start_activities(recorder_.log());
  recorder_.now_ns = [] {
    std::uint64_t now = 0;
    api().cuptiGetTimestamp(&now);
    return now;
  };
  recorder_.at_exit([this] {
    attempt([this] { settle(); });
    flush_activities();
  });
  gpu_hooks().label = [this](std::uintptr_t base, std::string_view label) {
    if (arrays_) arrays_->label(base, label);
  };
  gpu_hooks().kokkos_started = [this] {
    if (context_ == nullptr) return;
    if (arrays_) arrays_->drop_kokkos_own();
    const std::uint64_t now = recorder_.now_ns();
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
    complain(std::string("cannot trace CUDA: ") + error.what());
  }
  return 1;
}

}  // namespace parity::trace
