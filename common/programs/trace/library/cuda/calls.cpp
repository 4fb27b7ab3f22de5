#include "programs/trace/library/cuda/calls.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <type_traits>

namespace parity::trace {
namespace {

using Kind = Call::Kind;

template <class Pointer>
std::uintptr_t address_of(Pointer pointer) {
  if constexpr (std::is_pointer_v<Pointer>) {
    return reinterpret_cast<std::uintptr_t>(pointer);
  } else {
    return pointer;
  }
}

template <class Parameters, class = void>
constexpr bool has_stream = false;
template <class Parameters>
constexpr bool has_stream<Parameters, std::void_t<decltype(Parameters::hStream)>> = true;

template <class Parameters>
Call call_of(Kind kind, const Parameters& parameters, std::uintptr_t address = 0,
             std::size_t bytes = 0, const char* what = "") {
  Call call;
  call.kind = kind;
  call.address = address;
  call.bytes = bytes;
  call.what = what;
  call.in_stream_order = has_stream<Parameters>;
  if constexpr (has_stream<Parameters>) call.stream = parameters.hStream;
  return call;
}

template <class Parameters>
Call event_call_of(Kind kind, const Parameters& parameters) {
  Call call = call_of(kind, parameters);
  call.event = parameters.hEvent;
  return call;
}

template <class Parameters>
Call mapping_of(const Parameters& parameters) {
  Call call = call_of(Kind::allocate, parameters, parameters.ptr, parameters.size);
  call.may_hold_values = true;
  return call;
}

template <class Parameters, class To, class From>
Call copy_of(const Parameters& parameters, To to, From from, std::size_t bytes) {
  Call call = call_of(Kind::copy, parameters, address_of(to), bytes);
  call.source = address_of(from);
  return call;
}

template <class Copy, class = void>
constexpr bool has_depth = false;
template <class Copy>
constexpr bool has_depth<Copy, std::void_t<decltype(Copy::Depth)>> = true;

template <class Parameters>
Call strided_copy_of(const Parameters& parameters) {
  const auto& copy = *parameters.pCopy;
  const auto start = [](CUmemorytype type, const void* host, CUdeviceptr device,
                        std::size_t offset) -> std::uintptr_t {
    return type == CU_MEMORYTYPE_ARRAY
               ? 0
               : (type == CU_MEMORYTYPE_HOST ? address_of(host) : device) + offset;
  };
  std::array<std::size_t, 2> first_row = {copy.dstY, copy.srcY};
  std::array<std::size_t, 2> rows = {copy.Height, copy.Height};
  if constexpr (has_depth<std::decay_t<decltype(copy)>>) {
    first_row = {copy.dstY + copy.dstZ * copy.dstHeight, copy.srcY + copy.srcZ * copy.srcHeight};
    rows = {copy.Height + (copy.Depth - 1) * copy.dstHeight,
            copy.Height + (copy.Depth - 1) * copy.srcHeight};
  }
  Call call = copy_of(parameters,
                      start(copy.dstMemoryType, copy.dstHost, copy.dstDevice,
                            first_row[0] * copy.dstPitch + copy.dstXInBytes),
                      start(copy.srcMemoryType, copy.srcHost, copy.srcDevice,
                            first_row[1] * copy.srcPitch + copy.srcXInBytes),
                      0);
  call.spanned = copy.WidthInBytes + (copy.dstMemoryType == CU_MEMORYTYPE_HOST
                                          ? (rows[1] - 1) * copy.srcPitch
                                          : (rows[0] - 1) * copy.dstPitch);
  return call;
}

template <class Shape>
Call launch_of(const Shape& shape, CUfunction function, void** arguments, void** extra) {
  Call call = call_of(Kind::launch, shape);
  call.function = function;
  call.threads = 1.0 * shape.gridDimX * shape.gridDimY * shape.gridDimZ * shape.blockDimX *
                 shape.blockDimY * shape.blockDimZ;
  call.arguments = arguments;
  call.extra = extra;
  return call;
}

template <Kind kind>
Call plain(const void* /*parameters*/, bool /*returned*/) {
  return call_of(kind, 0, 0, 0, "a batched, retired or new call that writes device memory");
}

/// `p` is the call's parameters, and `result(pointer)` what it returned there.
#define PARITY_DECODE(name, expression)                                                  \
  {                                                                                      \
#name, [](const void* parameters, bool returned) {                                     \
      const auto& p = *static_cast<const name##_params*>(parameters);                      \
      [[maybe_unused]] const auto result = [=](auto* place) -> std::uintptr_t {            \
        return returned ? address_of(*place) : 0;                                          \
      };                                                                                   \
      return expression;                                                                   \
    } \
  }
#define PARITY_DECODE_BOTH(name, version, expression) \
  PARITY_DECODE(name##version, expression), PARITY_DECODE(name##Async##version, expression)
#define PARITY_DECODE_FILL(name, bytes)                                 \
  PARITY_DECODE(name##_v2, call_of(Kind::fill, p, p.dstDevice, bytes)), \
      PARITY_DECODE(name##Async, call_of(Kind::fill, p, p.dstDevice, bytes))

const std::map<std::string_view, Decoder>& decoders() {
  static const auto* const all = new std::map<std::string_view, Decoder>{
      PARITY_DECODE(cuLaunchKernel, launch_of(p, p.f, p.kernelParams, p.extra)),
      PARITY_DECODE(cuLaunchCooperativeKernel, launch_of(p, p.f, p.kernelParams, nullptr)),
      PARITY_DECODE(cuLaunchKernelEx, launch_of(*p.config, p.f, p.kernelParams, p.extra)),
      PARITY_DECODE(cuGraphLaunch, call_of(Kind::launch_graph, p)),

      PARITY_DECODE_BOTH(cuMemcpy, , copy_of(p, p.dst, p.src, p.ByteCount)),
      PARITY_DECODE_BOTH(cuMemcpyHtoD, _v2, copy_of(p, p.dstDevice, p.srcHost, p.ByteCount)),
      PARITY_DECODE_BOTH(cuMemcpyDtoH, _v2, copy_of(p, p.dstHost, p.srcDevice, p.ByteCount)),
      PARITY_DECODE_BOTH(cuMemcpyDtoD, _v2, copy_of(p, p.dstDevice, p.srcDevice, p.ByteCount)),
      PARITY_DECODE_BOTH(cuMemcpyPeer, , copy_of(p, p.dstDevice, p.srcDevice, p.ByteCount)),
      PARITY_DECODE_BOTH(cuMemcpy2D, _v2, strided_copy_of(p)),
      PARITY_DECODE_BOTH(cuMemcpy3D, _v2, strided_copy_of(p)),
      PARITY_DECODE_BOTH(cuMemcpy3DPeer, , strided_copy_of(p)),
      PARITY_DECODE(cuMemcpy2DUnaligned_v2, strided_copy_of(p)),
      PARITY_DECODE_FILL(cuMemsetD8, p.N),
      PARITY_DECODE_FILL(cuMemsetD16, 2 * p.N),
      PARITY_DECODE_FILL(cuMemsetD32, 4 * p.N),
      PARITY_DECODE_FILL(cuMemsetD2D8, p.dstPitch * p.Height),
      PARITY_DECODE_FILL(cuMemsetD2D16, p.dstPitch * p.Height),
      PARITY_DECODE_FILL(cuMemsetD2D32, p.dstPitch * p.Height),

      PARITY_DECODE(cuMemAlloc_v2, call_of(Kind::allocate, p, result(p.dptr), p.bytesize)),
      PARITY_DECODE(cuMemAllocAsync, call_of(Kind::allocate, p, result(p.dptr), p.bytesize)),
      PARITY_DECODE(cuMemAllocFromPoolAsync,
                    call_of(Kind::allocate, p, result(p.dptr), p.bytesize)),
      PARITY_DECODE(cuMemAllocPitch_v2,
                    call_of(Kind::allocate, p, result(p.dptr), result(p.pPitch) * p.Height)),
      PARITY_DECODE(cuMemFree_v2, call_of(Kind::release, p, p.dptr)),
      PARITY_DECODE(cuMemFreeAsync, call_of(Kind::release, p, p.dptr)),

      PARITY_DECODE(cuMemAllocManaged,
                    call_of(Kind::share, p, result(p.dptr), p.bytesize, "managed memory")),
      PARITY_DECODE(cuMemSetAccess, mapping_of(p)),
      PARITY_DECODE(cuMemHostAlloc, call_of(Kind::share, p, result(p.pp), p.bytesize)),
      PARITY_DECODE(cuMemAllocHost_v2, call_of(Kind::share, p, result(p.pp), p.bytesize)),
      PARITY_DECODE(cuMemHostRegister_v2, call_of(Kind::share, p, address_of(p.p), p.bytesize)),
      PARITY_DECODE(cuMemUnmap, call_of(Kind::release, p, p.ptr, p.size)),
      PARITY_DECODE(cuMemFreeHost, call_of(Kind::unshare, p, address_of(p.p))),
      PARITY_DECODE(cuMemHostUnregister, call_of(Kind::unshare, p, address_of(p.p))),
      PARITY_DECODE(cuSurfObjectCreate, call_of(Kind::unsupported, p, 0, 0, "surfaces")),

      PARITY_DECODE(cuStreamWriteValue32_v2, call_of(Kind::expose, p, p.addr)),
      PARITY_DECODE(cuStreamWriteValue64_v2, call_of(Kind::expose, p, p.addr)),
      PARITY_DECODE(cuIpcGetMemHandle, call_of(Kind::expose, p, p.dptr)),
      PARITY_DECODE(cuMemGetHandleForAddressRange, call_of(Kind::expose, p, p.dptr)),
      PARITY_DECODE(cuMemGetAddressRange_v2, call_of(Kind::expose, p, p.dptr)),
      PARITY_DECODE(cuPointerSetAttribute, call_of(Kind::expose, p, p.ptr)),
      PARITY_DECODE(cuStreamWaitValue32_v2, call_of(Kind::hold, p)),
      PARITY_DECODE(cuStreamWaitValue64_v2, call_of(Kind::hold, p)),
      PARITY_DECODE(cuStreamAddCallback, call_of(Kind::hold, p)),
      PARITY_DECODE(cuLaunchHostFunc, call_of(Kind::hold, p)),

      {"cuCtxSynchronize", plain<Kind::wait>},
      {"cuCtxSynchronize_v2", plain<Kind::wait>},
      PARITY_DECODE(cuStreamSynchronize, call_of(Kind::wait, p)),
      PARITY_DECODE(cuStreamQuery, call_of(Kind::query, p)),
      PARITY_DECODE(cuEventSynchronize, event_call_of(Kind::wait, p)),
      PARITY_DECODE(cuEventQuery, event_call_of(Kind::query, p)),
      PARITY_DECODE(cuEventRecord, event_call_of(Kind::record_event, p)),
      PARITY_DECODE(cuEventRecordWithFlags, event_call_of(Kind::record_event, p)),
      PARITY_DECODE(cuStreamWaitEvent, event_call_of(Kind::follow_event, p)),
      {"cuStreamDestroy_v2", plain<Kind::leave_stream>},
      {"cuStreamBeginCapture", plain<Kind::leave_stream>},
      {"cuStreamBeginCapture_v2", plain<Kind::leave_stream>},
      {"cuStreamBeginCaptureToGraph", plain<Kind::leave_stream>},
      {"cuModuleUnload", plain<Kind::unload>},
      {"cuLibraryUnload", plain<Kind::unload>},
      {"cuCtxDestroy_v2", plain<Kind::end_context>},
      {"cuDevicePrimaryCtxReset", plain<Kind::end_context>},
      {"cuDevicePrimaryCtxReset_v2", plain<Kind::end_context>},
      {"cuDevicePrimaryCtxRelease", plain<Kind::end_context>},
      {"cuDevicePrimaryCtxRelease_v2", plain<Kind::end_context>}};
  return *all;
}

#undef PARITY_DECODE_FILL
#undef PARITY_DECODE_BOTH
#undef PARITY_DECODE

constexpr std::size_t suffix_bytes = 5;

}  // namespace

bool uses_per_thread_stream(std::string_view name) {
  if (name.size() < suffix_bytes) return false;
  const std::string_view suffix = name.substr(name.size() - suffix_bytes);
  return suffix == "_ptsz" || suffix == "_ptds";
}

bool is_known_call(std::string_view name) {
  if (uses_per_thread_stream(name)) name.remove_suffix(suffix_bytes);
  return decoders().count(name) > 0;
}

Decoder decoder_for(std::string_view name) {
  constexpr std::array writing = {"Memcpy",          "Memset",          "Launch",
                                  "WriteValue",      "BatchMemOp",      "Decompress",
                                  "Discard",         "MulticastBind",   "ImportPointer",
                                  "GetMappedBuffer", "GetMappedPointer"};
  // These only describe a graph, or write what kernels can only read.
  constexpr std::array harmless = {"Node", "toA", "Occupancy"};
  if (uses_per_thread_stream(name)) name.remove_suffix(suffix_bytes);
  const auto found = decoders().find(name);
  if (found != decoders().end()) return found->second;
  const auto has = [&](const char* word) { return name.find(word) != std::string_view::npos; };
  const bool writes = std::any_of(writing.begin(), writing.end(), has) &&
                      std::none_of(harmless.begin(), harmless.end(), has);
  return writes ? plain<Kind::unsupported> : nullptr;
}

}  // namespace parity::trace
