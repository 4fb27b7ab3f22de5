#include "core/model/kernel_name.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cctype>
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

std::string demangled_type(const std::string& text) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : text;
}

std::string demangled(const std::string& symbol) {
  // An extern "C" name such as "f" would come back as a type.
  return begins_with(symbol, "_Z") ? demangled_type(symbol) : symbol;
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

/// The identifier that `text` ends with, before any template arguments and qualifiers.
std::string last_identifier(std::string_view text) {
  constexpr std::string_view qualifier = " const";
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (text.size() > qualifier.size() && text.substr(text.size() - qualifier.size()) == qualifier) {
    text.remove_suffix(qualifier.size());
  }
  for (int depth = 0; !text.empty() && (depth > 0 || !is_letter(text.back()));
       text.remove_suffix(1)) {
    if (text.back() == '>') ++depth;
    if (text.back() == '<') --depth;
  }
  const auto start = std::find_if_not(text.rbegin(), text.rend(), is_letter).base();
  return {start, text.end()};
}

std::string number_at(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  return std::string(text.substr(0, text.find_first_not_of("0123456789")));
}

/// `function#N` for the first lambda in a demangled name, or nothing.
std::string lambda_name(const std::string& name) {
  const std::string plain = without_parentheses(name);
  const std::size_t closure = std::min(plain.find("::{lambda"), plain.find("::<lambda"));
  if (closure != std::string::npos) {
    const std::string function = last_identifier(std::string_view(plain).substr(0, closure));
    return plain[closure + 2] == '{' ? function + '#' + number_at(plain.substr(closure)) : function;
  }
  // nvcc's stand-in for a lambda on the host: __nv_dl_tag<function's type, &function, N>.
  const std::size_t tag = name.find("__nv_dl_tag<");
  if (tag == std::string::npos) return "";
  std::string rest = name.substr(tag);
  // The demangler writes &(function(parameters)).
  if (const std::size_t address = rest.find("&("); address != std::string::npos)
    rest.erase(address, 2);
  std::array<std::string, 3> arguments;
  std::size_t argument = 0;
  int depth = 0;
  for (const char c : rest) {
    if (c == '>' || c == ')') depth = std::max(depth - 1, 1);
    if (depth == 1 && c == ',' && ++argument == arguments.size()) break;
    if (depth == 1 && c != '<' && c != '>') arguments[argument] += c;
    if (c == '<' || c == '(') ++depth;
  }
  return last_identifier(arguments[1]) + '#' + number_at(arguments[2]);
}

/// Newer Kokkos labels an unlabelled reduction with a wrapper's type, and then "/" and any tag.
std::string reducing_functor(const std::string& label) {
  if (!begins_with(label, "CombinedFunctorReducer<") || !lambda_name(label).empty()) return "";
  return std::string(first_template_argument(label)) +
         label.substr(std::min(label.rfind('/'), label.size()));
}

}  // namespace

std::string traced_kernel_name(const std::string& label, const std::string& symbol) {
  if (const std::string functor = reducing_functor(label); !functor.empty()) return functor;
  // Kokkos labels an unlabelled kernel with its functor's type, and GCC marks a local one with '*'.
  const std::string type = label.substr(begins_with(label, "*") ? 1 : 0);
  const bool may_be_mangled = type.size() > 3 && type.find_first_of("0123456789NZ") == 0;
  const std::string spelled = may_be_mangled ? demangled_type(type) : type;
  std::string lambda = lambda_name(spelled);
  const bool is_type = spelled != type || !lambda.empty() || begins_with(type, "__nv_");
  if (!label.empty() && !is_type) return label;
  if (std::string own = lambda_name(demangled(symbol)); !own.empty()) return own;
  if (!lambda.empty()) return lambda;
  return symbol.empty() ? without_scopes(without_parentheses(spelled))
                        : readable_kernel_name(symbol);
}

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
