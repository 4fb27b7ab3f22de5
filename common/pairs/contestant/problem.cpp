#include "parity/problem.hpp"

#include "pairs/contestant/missing_input.hpp"
#include "pairs/contestant/names.hpp"

namespace parity {

const Array& Problem::array(const std::string& name) const {
  for (const Arrays* arrays : {&inputs, &derived}) {
    const auto found = arrays->find(name);
    if (found != arrays->end()) return found->second;
  }
  throw MissingInput(
      name, concat("the input '", name, "' is missing; the inputs given are: ", list_keys(inputs)));
}

const Array& Problem::require_input(const std::string& name, Type type, std::size_t rank) {
  const Array& given = array(name);
  if (given.shape().size() != rank) {
    refuse("the input '", name, "' has shape ", describe(given.shape()), ", but must have ", rank,
           rank == 1 ? " dimension" : " dimensions");
  }
  return inputs[name] = given.converted(type, concat("the input '", name, '\''));
}

}  // namespace parity
