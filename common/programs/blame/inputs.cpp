#include "programs/blame/inputs.hpp"

#include "core/model/add_once.hpp"

namespace parity::programs {
namespace {

/// A piece of a pool is named by that and its offset.
std::string pool_of(const std::string& array) {
  const std::size_t last = array.find_last_not_of("0123456789");
  return last != std::string::npos && array[last] == '+' ? array.substr(0, last) : array;
}

}  // namespace

bool InputFinder::may_read(const Hiding& hiding) {
  constexpr std::size_t most_runs = 10;
  const Both<std::set<std::string>> question = {hiding.kernels, hiding.arrays};
  if (answers_.count(question) > 0) return answers_[question];
  if (answers_.size() == most_runs || hiding.kernels.empty()) return true;
  return answers_[question] = may_read_(hiding);
}

void InputFinder::narrow(Difference& suspect) {
  std::vector<std::string>& inputs = suspect.site.other_inputs;
  if (inputs.empty() || suspect.kernels_of_b.empty() || suspect.has_narrowed_inputs) return;
  // Where B left the array as it was, those that write it at other times may have failed to.
  if (const auto writers = writers_.find(suspect.site.array[1]);
      suspect.is_gap && writers != writers_.end()) {
    suspect.name_too(writers->second);
  }
  if (!may_read({suspect.kernels_of_b, {inputs.begin(), inputs.end()}})) return inputs.clear();
  std::vector<std::string> wholes;
  std::map<std::string, std::set<std::string>> pieces;
  for (const std::string& input : inputs) {
    add_once(wholes, pool_of(input));
    pieces[pool_of(input)].insert(input);
  }
  std::vector<std::string> read;
  for (const std::string& whole : wholes) {
    const std::set<std::string>& own = pieces[whole];
    if (may_read({suspect.kernels_of_b, own}))
      read.push_back(own.size() > 1 ? whole : *own.begin());
  }
  if (!read.empty()) inputs = std::move(read);
  suspect.has_narrowed_inputs = true;
}

}  // namespace parity::programs
