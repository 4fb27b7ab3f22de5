#include "model/kernel_name.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace parity {
namespace {

/// Each of these has the functor, or another of them, as its first template argument.
constexpr std::array<std::string_view, 6> kokkos_wrappers = {
    "Kokkos::Impl::cuda_parallel_launch",   "Kokkos::Impl::ParallelFor<",
    "Kokkos::Impl::ParallelReduce<",        "Kokkos::Impl::ParallelScan",
    "Kokkos::Impl::CombinedFunctorReducer", "Kokkos::Impl::CudaFunctorAdapter<"};

bool begins_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

std::string demangled(const std::string& symbol) {
  // An extern "C" name such as "f" would come back as a type.
  if (!begins_with(symbol, "_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

/// Drops parameter lists, casts and "(anonymous namespace)".
std::string without_parentheses(std::string_view name) {
  std::string rest;
  int depth = 0;
  for (const char c : name) {
    if (c == '(') ++depth;
    if (depth == 0) rest += c;
    if (c == ')') --depth;
  }
  return rest;
}

std::string_view first_template_argument(std::string_view name) {
  name.remove_prefix(name.find('<') + 1);
  int depth = 0;
  for (std::size_t end = 0; end < name.size(); ++end) {
    if (depth == 0 && (name[end] == ',' || name[end] == '>')) return name.substr(0, end);
    if (name[end] == '<') ++depth;
    if (name[end] == '>') --depth;
  }
  return name;
}

void drop_last_scope(std::string& name) {
  int depth = 0;
  for (; !name.empty(); name.pop_back()) {
    if (depth == 0 && (name.back() == '<' || name.back() == ' ')) return;
    if (name.back() == '>') ++depth;
    if (name.back() == '<') --depth;
  }
}

/// A lambda keeps its innermost scope, since it has no other name.
std::string without_scopes(std::string_view name) {
  std::string rest;
  while (!name.empty()) {
    if (begins_with(name, "::") && !begins_with(name, "::{lambda")) {
      drop_last_scope(rest);
      name.remove_prefix(2);
    } else {
      if (!begins_with(name, " >") && name != " ") rest += name.front();
      name.remove_prefix(1);
    }
  }
  return rest;
}

}  // namespace

std::string readable_kernel_name(const std::string& symbol) {
  constexpr std::string_view return_type = "void ";
  const std::string whole = without_parentheses(demangled(symbol));
  std::string_view name = whole;
  if (begins_with(name, return_type)) name.remove_prefix(return_type.size());
  const auto wraps_name = [&](std::string_view wrapper) { return begins_with(name, wrapper); };
  while (name.find('<') != std::string_view::npos &&
         std::any_of(kokkos_wrappers.begin(), kokkos_wrappers.end(), wraps_name)) {
    name = first_template_argument(name);
  }
  return without_scopes(name);
}

}  // namespace parity
