#include "programs/trace/library/cuda/kernel_arguments.hpp"

#include <algorithm>

namespace parity::trace {
namespace {

/// Neither an address nor small integers.
bool may_be_real(std::uint64_t word) {
  const auto is_small = [](std::uint32_t half) { return half + (1U << 19) < (1U << 24); };
  const std::uint32_t high = word >> 32;
  return !is_small(high) || (high < 0x100 && !is_small(static_cast<std::uint32_t>(word)));
}

}  // namespace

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

void KernelArguments::record_numbers(std::uint32_t kernel, const Words& arguments, Log& log) {
  Words& last = last_arguments_[kernel];
  int allowed = last.empty() ? 64 : 8;
  last.resize(arguments.size());
  for (std::size_t word = 0; word < arguments.size() && allowed > 0; ++word) {
    if (arguments[word] == last[word] || !may_be_real(arguments[word])) continue;
    last[word] = arguments[word];
    log.add(ArgumentRecord{word, arguments[word]});
    --allowed;
  }
}

}  // namespace parity::trace
