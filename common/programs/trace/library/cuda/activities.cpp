#include "programs/trace/library/cuda/activities.hpp"

#include <unordered_map>

#include "programs/trace/library/cuda/api.hpp"
#include "programs/trace/library/cuda/batch.hpp"

namespace parity::trace {
namespace {

/// CUPTI's buffer callbacks take no argument of ours, and come from a thread of its own.
struct Activities {
  Log* log = nullptr;
  std::uint64_t clock_lead = 0;  ///< of CUPTI's over the trace's
  std::mutex mutex;
  std::unordered_map<std::uint32_t, std::uint32_t> expected;
  std::unordered_map<std::uint32_t, std::uint64_t> longest_ns;
};

Activities& activities() {
  static auto* const state = new Activities;
  return *state;
}

template <class Record>
void add_span(Activity activity, std::uint32_t kernel, const Record& record) {
  const std::uint64_t lead = activities().clock_lead;
  // CUPTI gives no times for work that it could not follow to its end.
  if (record.start != 0)
    activities().log->add(SpanRecord{activity, kernel, record.start - lead, record.end - lead});
}

/// Later versions of the kernel's record only add fields at its end.
void add_kernel(const CUpti_ActivityKernel4& launch) {
  Activities& state = activities();
  const std::string_view symbol = launch.name != nullptr ? launch.name : "";
  if (symbol == fingerprint_kernel_name) return;
  const std::lock_guard lock(state.mutex);
  const auto expected = state.expected.extract(launch.correlationId);
  // The kernels of a graph come unannounced.
  const std::uint32_t kernel =
      expected ? expected.mapped() : state.log->kernel(Action::gpu_kernel, false, "", symbol);
  add_span(Activity::kernel, kernel, launch);
  std::uint64_t& longest = state.longest_ns[kernel];
  if (launch.end - launch.start <= longest) return;
  longest = launch.end - launch.start;
  const auto whole = [](std::int32_t value) { return static_cast<std::uint32_t>(value); };
  state.log->add(ShapeRecord{kernel,
                             {whole(launch.gridX), whole(launch.gridY), whole(launch.gridZ)},
                             {whole(launch.blockX), whole(launch.blockY), whole(launch.blockZ)},
                             launch.registersPerThread,
                             launch.localMemoryPerThread,
                             whole(launch.staticSharedMemory + launch.dynamicSharedMemory)});
}

void add_activity(const CUpti_Activity& record) {
  if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    add_kernel(reinterpret_cast<const CUpti_ActivityKernel4&>(record));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy&>(record);
    const bool crosses = copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD ||
                         copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
    add_span(crosses ? Activity::host_copy : Activity::copy, none, copy);
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    add_span(Activity::copy, none, reinterpret_cast<const CUpti_ActivityMemcpyPtoP&>(record));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    add_span(Activity::copy, none, reinterpret_cast<const CUpti_ActivityMemset&>(record));
  }
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *size = std::size_t{1} << 20;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
  *most_records = 0;
}

void CUPTIAPI read_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t used) {
  CUpti_Activity* record = nullptr;
  while (api().cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
    add_activity(*record);
  }
  std::free(buffer);
  std::size_t dropped = 0;
  api().cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  if (dropped == 0) return;
  activities().log->add(UntracedRecord{static_cast<std::uint32_t>(dropped)},
                        "times that CUPTI dropped");
}

}  // namespace

void start_activities(Log& log, std::uint64_t now_ns) {
  const Api& cuda = api();
  activities().log = &log;
  cuda.check(cuda.cuptiGetTimestamp(&activities().clock_lead));
  activities().clock_lead -= now_ns;
  cuda.check(cuda.cuptiActivityRegisterCallbacks(lend_buffer, read_buffer));
  for (const auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                          CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET}) {
    cuda.check(cuda.cuptiActivityEnable(kind));
  }
}

void expect_activity(std::uint32_t correlation, std::uint32_t kernel) {
  const std::lock_guard lock(activities().mutex);
  activities().expected[correlation] = kernel;
}

void flush_activities() { api().cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); }

}  // namespace parity::trace
