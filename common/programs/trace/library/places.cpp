#include "programs/trace/library/places.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <unordered_map>
#include <vector>

#include "programs/trace/library/allocation.hpp"

#ifdef PARITY_HAS_BACKTRACE
#include <backtrace.h>
#endif

namespace parity::trace {
namespace {

struct Frame {
  std::string symbol;
  std::string text;  ///< empty unless it is the program's own
};

struct Caller {
  std::uintptr_t offset = 0;  ///< in its file
  bool is_tracers = false;
  std::optional<std::vector<Frame>> frames;  ///< the inlined ones first
};

Caller& caller_at(std::uintptr_t address) {
  static auto* const known = new std::unordered_map<std::uintptr_t, Caller>;
  const auto [entry, is_new] = known->try_emplace(address);
  Dl_info file{};
  Dl_info own{};
  if (is_new && dladdr(pointer_to(address), &file) != 0 &&
      dladdr(reinterpret_cast<void*>(&caller_at), &own) != 0) {
    entry->second = {address - reinterpret_cast<std::uintptr_t>(file.dli_fbase),
                     file.dli_fbase == own.dli_fbase,
                     {}};
  }
  return entry->second;
}

/// From the tracer's own caller outwards, until `visit` gives false.
template <class Visit>
void for_each_caller(Visit visit) {
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        const std::uintptr_t address = _Unwind_GetIP(context) - 1;
        return caller_at(address).is_tracers || (*static_cast<Visit*>(data))(address)
                   ? _URC_NO_REASON
                   : _URC_END_OF_STACK;
      },
      &visit);
}

#ifdef PARITY_HAS_BACKTRACE
/// Without its result, template arguments and parameters.
std::string function_of(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> whole(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!whole || symbol.rfind("_Z", 0) != 0) return symbol.substr(0, symbol.find_first_of("<."));
  std::string name;
  int depth = 0;
  for (const char* letter = whole.get(); *letter != '\0' && (depth > 0 || *letter != '[');
       ++letter) {
    depth += *letter == '<' || *letter == '(' ? 1 : 0;
    if (depth == 0) name += *letter;
    depth -= depth > 0 && (*letter == '>' || *letter == ')') ? 1 : 0;
  }
  for (const std::string_view end : {" ", " const"}) {
    if (name.size() > end.size() && name.compare(name.size() - end.size(), end.size(), end) == 0)
      name.resize(name.size() - end.size());
  }
  name.erase(0, name.rfind(' ') + 1);
  return name.erase(0, name.find_first_not_of(':'));
}

bool is_from_library(const std::string& function, const std::string& file) {
  constexpr std::array functions = {"Kokkos::", "desul::",  "thrust::",   "cub::", "std::",
                                    "cuda::",   "cudart::", "libcudart_", "_",     "cupti"};
  constexpr std::array files = {"/Kokkos_",      "/include/c++/", "/thrust/", "/cub/",
                                "/cuda_runtime", "/crt/",         ".stub.c"};
  const bool is_api = (function.rfind("cuda", 0) == 0 && function.size() > 4 &&
                       std::isupper(static_cast<unsigned char>(function[4])) != 0) ||
                      (function.rfind("cu", 0) == 0 && function.size() > 2 && file.empty() &&
                       std::isupper(static_cast<unsigned char>(function[2])) != 0) ||
                      function.rfind("cublas", 0) == 0;
  return function.empty() || is_api ||
         std::any_of(functions.begin(), functions.end(),
                     [&](const char* start) { return function.rfind(start, 0) == 0; }) ||
         std::any_of(files.begin(), files.end(),
                     [&](const char* part) { return file.find(part) != std::string::npos; });
}

std::vector<Frame> frames_at(std::uintptr_t address) {
  const auto ignore = [](void*, const char*, int) {};
  static backtrace_state* const state = backtrace_create_state(nullptr, 0, ignore, nullptr);
  static constexpr auto add = [](void* data, std::uintptr_t, const char* path, int line,
                                 const char* symbol) {
    if (symbol == nullptr) return 0;
    const std::string file = path != nullptr ? path : "";
    const std::string function = function_of(symbol);
    const std::string place =
        file.empty() ? ""
                     : " (" + file.substr(file.rfind('/') + 1) + ':' + std::to_string(line) + ')';
    static_cast<std::vector<Frame>*>(data)->push_back(
        {symbol, is_from_library(function, file) ? "" : function + place});
    return 0;
  };
  std::vector<Frame> frames;
  backtrace_pcinfo(state, address, add, ignore, &frames);
  const auto add_symbol = [](void* data, std::uintptr_t, const char* symbol, std::uintptr_t,
                             std::uintptr_t) { add(data, 0, nullptr, 0, symbol); };
  if (frames.empty()) backtrace_syminfo(state, address, add_symbol, ignore, &frames);
  return frames;
}
#else
std::vector<Frame> frames_at(std::uintptr_t /*address*/) { return {}; }
#endif

}  // namespace

std::string callers_in_program(std::string_view stub) {
  int wanted = 3;
  std::string lines;
  for_each_caller([&](std::uintptr_t address) {
    std::optional<std::vector<Frame>>& frames = caller_at(address).frames;
    if (!frames) frames = frames_at(address);
    for (const Frame& frame : *frames) {
      if (frame.text.empty() || frame.symbol == stub || wanted == 0) continue;
      lines += (lines.empty() ? "" : "\n") + frame.text;
      wanted = frame.symbol == "main" ? 0 : wanted - 1;
    }
    return wanted > 0;
  });
  return lines;
}

// Kokkos has up to two functions of its own between the callback and the first that knows the
// functor. Those are the callers that its own loops share with the program's.
std::uint64_t key_of_callers(bool is_kokkos_own, bool reduces) {
  static std::optional<std::array<std::uintptr_t, 3>> of_kokkos;
  static std::optional<std::size_t> shared;
  if (is_kokkos_own && (of_kokkos || reduces)) return 0;
  std::array<std::uintptr_t, 3> callers{};
  std::size_t count = 0;
  for_each_caller([&](std::uintptr_t address) {
    callers[count] = caller_at(address).offset;
    return ++count < callers.size();
  });
  if (is_kokkos_own) {
    of_kokkos = callers;
    return 0;
  }
  if (!shared)
    shared = of_kokkos && !reduces
                 ? std::mismatch(callers.begin(), callers.end() - 1, of_kokkos->begin()).first -
                       callers.begin()
                 : 1;
  return std::accumulate(
      callers.begin(), callers.begin() + *shared + 1, std::uint64_t{0},
      [](std::uint64_t key, std::uintptr_t offset) { return key << 21 ^ offset; });
}

}  // namespace parity::trace
