#include "programs/trace/library/cuda/kernel_arguments.hpp"

#include <algorithm>

namespace parity::trace {

Words words_at(const void* data, std::size_t bytes) {
  Words words((bytes + 7) / 8);
  if (bytes > 0) std::memcpy(words.data(), data, bytes);
  return words;
}

const std::optional<KernelArguments::Layout>& KernelArguments::layout_of(CUfunction function) {
  const auto [entry, is_new] = layouts_.try_emplace(function);
  for (const auto query : {api().function_argument, api().kernel_argument}) {
    if (!is_new || query == nullptr || (entry->second && !entry->second->empty())) continue;
    Layout layout;
    std::size_t place = 0;
    std::size_t bytes = 0;
    CUresult status = CUDA_SUCCESS;
    while ((status = query(function, layout.size(), &place, &bytes)) == CUDA_SUCCESS) {
      layout.emplace_back(place, bytes);
    }
    if (status == CUDA_ERROR_INVALID_VALUE) entry->second = layout;
  }
  return entry->second;
}

std::optional<Words> KernelArguments::of(const Call& call) {
  if (call.kind != Call::Kind::launch) return std::nullopt;
  const void* buffer = nullptr;
  std::size_t size = 0;
  for (void** entry = call.extra; entry != nullptr && *entry != CU_LAUNCH_PARAM_END; entry += 2) {
    if (*entry == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = entry[1];
    if (*entry == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<std::size_t*>(entry[1]);
  }
  if (call.arguments == nullptr) return words_at(buffer, buffer != nullptr ? size : 0);
  const std::optional<Layout>& layout = layout_of(call.function);
  if (!layout) return std::nullopt;
  Words words;
  for (std::size_t index = 0; index < layout->size(); ++index) {
    const auto [place, bytes] = (*layout)[index];
    words.resize(std::max(words.size(), (place + bytes + 7) / 8));
    std::memcpy(reinterpret_cast<char*>(words.data()) + place, call.arguments[index], bytes);
  }
  return words;
}

}  // namespace parity::trace
