// Digests that native CUDA gave on a real GPU, for machines that have none.
#pragma once

#include <map>
#include <string>

#include "parity/engine.hpp"

namespace parity {

class RecordedDigests {
 public:
  struct Digests {
    std::string inputs;
    std::string outputs;
  };

  /// Reads what `to_text` wrote.
  explicit RecordedDigests(const std::string& text);

  /// The card that they were recorded on.
  const std::string& gpu() const { return gpu_; }
  const Digests* find(const Scenario& scenario, const Result& result) const;

  /// A file of the record's CUDA digests: a heading, then one line per problem and variant.
  static std::string to_text(const Catalogue& catalogue, const Record& record);

 private:
  std::string gpu_;
  std::map<std::string, Digests> digests_;
};

}  // namespace parity
