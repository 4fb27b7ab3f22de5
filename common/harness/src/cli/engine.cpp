#include <algorithm>
#include <deque>

#include "analyse/causes.hpp"
#include "device/gpu.hpp"
#include "measure/checker.hpp"
#include "measure/plan.hpp"
#include "measure/timing.hpp"
#include "parity/difference.hpp"

namespace parity {
namespace {

// Beside a GPU, a host back end that was not named checks only problems below these sizes.
constexpr double most_host_bytes = 1 << 28;
constexpr double most_host_operations = 2e9;

class Comparison {
 public:
  Comparison(const Catalogue& catalogue, const Request& request, Purpose purpose)
      : catalogue_(catalogue),
        request_(request),
        timed_(purpose == Purpose::compare),
        plan_(make_plan(catalogue, request, purpose)),
        recorded_(catalogue.recorded_digests) {
    record_.environment = describe_environment(catalogue, plan_);
    record_.max_ratio = request.max_ratio;
    record_.notes = plan_.notes;
    for (const Job& job : plan_.jobs) rows_ += job.variants.size();
  }

  Record run() {
    if (timed_) measure_ceilings();
    for (const Job& job : plan_.jobs) {
      if (run_job(job)) continue;
      record_.notes.push_back(concat("The GPU cannot be used after a kernel fault, so ",
                                     rows_ - record_.results.size(), " later rows did not run"));
      return record_;
    }
    if (request_.explain) explain();
    return record_;
  }

 private:
  bool is_timed(const Backend& backend) const {
    return timed_ && (backend.on_gpu() || !plan_.uses_gpu() || !request_.backends.empty());
  }

  void measure_ceilings() {
    if (plan_.uses_gpu()) gpu::measure_ceilings(record_.environment);
    for (const Backend* backend : plan_.backends) {
      if (backend->on_gpu() || !is_timed(*backend)) continue;
      record_.environment.host_copy_gb_per_s = measure_host_copy(backend->threads());
    }
  }

  std::vector<Backend*> backends_for(const Job& job, const Problem& problem,
                                     const Variant& variant) const {
    const bool small = !job.full_size && problem.work.bytes <= most_host_bytes &&
                       problem.work.operations <= most_host_operations;
    std::vector<Backend*> backends;
    std::copy_if(plan_.backends.begin(), plan_.backends.end(), std::back_inserter(backends),
                 [&](const Backend* backend) {
                   if (!request_.backends.empty()) return true;
                   return variant.on(backend->side()) &&
                          (backend->on_gpu() || !plan_.uses_gpu() || small);
                 });
    return backends;
  }

  Result announce(const Job& job, const Variant& variant) const {
    Result result = describe_row(job, variant, request_);
    if (request_.on_progress) request_.on_progress(record_, result, rows_);
    return result;
  }

  Problem problem_of(const Job& job) const {
    return make_problem(*job.scenario, job.settings, request_.seed, request_.inputs);
  }

  /// False if the GPU was lost.
  bool run_job(const Job& job) {
    announce(job, *job.variants.front());
    const Problem problem = problem_of(job);
    const Reference reference =
        job.scenario->reference ? job.scenario->reference(problem) : Reference{};
    const std::string input_digest = digest(problem.inputs);

    for (const Variant* variant : job.variants) {
      Result result = announce(job, *variant);
      describe_problem(problem, input_digest, result);
      run_row(job, problem, reference, *variant, result);
      record_.results.push_back(result);
      if (result.verdict == Verdict::failed && gpu_is_lost()) return false;
    }
    return true;
  }

  void run_row(const Job& job, const Problem& problem, const Reference& reference,
               const Variant& variant, Result& result) const {
    std::string doing = "starting";
    try {
      std::deque<Run> runs;
      std::vector<Run*> timed;
      {
        Checker checker(*job.scenario, problem, reference, catalogue_.fast_math, result);
        for (Backend* backend : backends_for(job, problem, variant)) {
          doing = concat(job.scenario->name, ' ', variant.name, " on ", backend->name());
          checker.add(runs.emplace_back(problem, variant, *backend, request_.bare_buffers));
          if (is_timed(*backend)) timed.push_back(&runs.back());
        }
        if (runs.empty()) throw BackendError("no back end here can run this variant");
        checker.finish(request_.inputs.empty() ? &recorded_ : nullptr);
      }
      if (!passes(result.verdict)) return;
      doing = "timing";
      time_runs(timed, request_, result);
      add_ceiling_shares(timed, record_.environment, result);
    } catch (const InputError&) {
      throw;
    } catch (const std::exception& error) {
      result.verdict = Verdict::failed;
      result.faults.push_back(concat(doing, ": ", error.what()));
    }
  }

  /// After all the timing, since a profiler slows launches.
  void explain() {
    if (!plan_.uses_gpu()) return record_.notes.push_back("--explain needs a GPU");
    auto result = record_.results.begin();
    for (const Job& job : plan_.jobs) {
      const Problem problem = problem_of(job);
      for (const Variant* variant : job.variants) {
        Result& row = *result++;
        if (!passes(row.verdict)) continue;
        for (Backend* backend : backends_for(job, problem, *variant)) {
          if (!backend->on_gpu()) continue;
          Run run(problem, *variant, *backend);
          std::string why_not;
          auto& recorded = row.backends.at(backend->name()).profile = profile(run, why_not);
          if (!recorded) return record_.notes.push_back("--explain has no profiler: " + why_not);
        }
        row.causes = find_causes(row);
      }
    }
  }

  const Catalogue& catalogue_;
  const Request& request_;
  bool timed_;
  Plan plan_;
  RecordedDigests recorded_;
  Record record_;
  std::size_t rows_ = 0;
};

}  // namespace

Record check(const Catalogue& catalogue, const Request& request) {
  return Comparison(catalogue, request, Purpose::check).run();
}

Record compare(const Catalogue& catalogue, const Request& request) {
  return Comparison(catalogue, request, Purpose::compare).run();
}

Exit exit_code(const Record& record) {
  const auto any = [&](const auto& test) {
    return std::any_of(record.results.begin(), record.results.end(), test);
  };
  if (any([](const Result& row) { return row.verdict == Verdict::failed; })) {
    return Exit::backend_failed;
  }
  if (any([](const Result& row) { return !passes(row.verdict); })) return Exit::differs;
  if (any([](const Result& row) { return row.gate == Gate::failed; })) return Exit::too_slow;
  return Exit::agreed;
}

}  // namespace parity
