// The account of A's results: how each stands against B's.
#pragma once

#include <map>
#include <set>

#include "parity/result.hpp"
#include "programs/lineup/side.hpp"

namespace parity::programs {

/// From best to worst.
enum class Standing { same, within_tolerance, in_doubt, differs };

struct Judgement {
  /// Counts one result under `kind`, a member of `coverage`.
  void count(std::int64_t Coverage::*kind, Standing standing);
  /// Adds it, unless one of that kind is already about the same array, kernel or line.
  void remark(Finding finding);
  /// Adds a name to the one note of that kind.
  void list(FindingKind kind, const std::string& name);
  void add(const Judgement& more);

  /// Of the results alone.
  /// The first of that kind, or null.
  const Finding* find(FindingKind kind) const;
  Verdict verdict() const;

  Coverage coverage;
  std::vector<Finding> findings;
  /// Of those that differ, the printed numbers and the exit code.
  std::int64_t differing_by_host = 0;
  /// Whether B went on to read an array that ends differently.
  bool has_read_a_difference = false;
  /// Whether any result's bits differ, so that rounding is in question.
  bool bits_differ = false;

  struct ArrayStanding {
    Standing standing = Standing::same;
    double distance = 0;
  };
  /// By array, for those that hold results.
  Both<std::map<Index, ArrayStanding>> arrays;
  /// The result that is furthest apart, with the kernels that last wrote it.
  std::optional<Site> furthest;
  /// The digits of the coarsest real type among the results.
  int digits = std::numeric_limits<double>::digits;

 private:
  std::set<std::pair<FindingKind, std::string>> told_;
};

}  // namespace parity::programs
