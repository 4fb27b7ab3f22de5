// What a request will run, and where. Making a plan validates the request and starts its back ends.
#pragma once

#include <string>
#include <vector>

#include "pairs/measure/selection.hpp"

namespace parity {

struct Plan {
  std::vector<Job> jobs;
  std::vector<Backend*> backends;
  std::vector<std::string> notes;

  bool uses_gpu() const;
};

/// Throws InputError for a bad request or a size that cannot fit, and BackendError for a back end
/// that was named and cannot run.
Plan make_plan(const Catalogue& catalogue, const Request& request, Purpose purpose);

Environment describe_environment(const Catalogue& catalogue, const Plan& plan);
/// The parts of a result that say what ran: first from the job, then from its problem.
Result describe_row(const Job& job, const Variant& variant, const Request& request);
void describe_problem(const Problem& problem, const std::string& input_digest, Result& result);
/// A fault of that kind, which names the row and the contestant at work.
Finding failure_in(const Result& row, FindingKind kind, const std::string& message);

}  // namespace parity
