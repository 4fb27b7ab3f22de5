#include "pairs/measure/engine.hpp"

#include <algorithm>
#include <deque>

#include "core/model/add_once.hpp"
#include "core/model/outcome.hpp"
#include "core/system/activity.hpp"
#include "explain/explain.hpp"
#include "pairs/device/gpu.hpp"
#include "pairs/measure/checker.hpp"
#include "pairs/measure/lineup.hpp"
#include "pairs/measure/observe.hpp"
#include "pairs/measure/plan.hpp"
#include "pairs/measure/profiling.hpp"
#include "pairs/measure/speed.hpp"
#include "parity/difference.hpp"

namespace parity {
namespace {

// Beside a GPU, a host back end that was not named checks only problems below these sizes.
constexpr double most_host_bytes = 1 << 28;
constexpr double most_host_operations = 2e9;

void look_for_host_copies(std::deque<Run>& runs, Result& row, std::vector<std::string>& notes) {
  std::optional<Profile> baseline;
  for (Run& run : runs) {
    if (!run.backend().on_gpu()) continue;
    std::string why_not;
    std::optional<Profile> own = row.backends.at(run.name()).profile;
    if (!own) own = profile_warm(run, why_not);
    if (own && own->dropped_records > 0) {
      own.reset();
      why_not = "the profiler dropped records of " + row.title();
    }
    if (!own) return add_once(notes, "Copies to and from the host were not seen: " + why_not);
    if (run.name() == row.baseline) baseline = own;
    if (baseline && row.backends.at(run.name()).ratio) {
      compare_host_copies(run.name(), *own, *baseline, row);
    }
  }
}

void note_other_kokkos(const std::string& tuned_for, Record& record) {
  const std::string& used = record.environment.kokkos;
  if (tuned_for.empty() || used.empty() || (used + '.').rfind(tuned_for + '.', 0) == 0) return;
  record.notes.push_back(concat("The kernels were tuned for Kokkos ", tuned_for, ", and this is ",
                                used, ", so these times may not be Kokkos's best"));
}

class Comparison {
 public:
  Comparison(const Catalogue& catalogue, const Request& request, Purpose purpose,
             const FinishRow& finish_row)
      : catalogue_(catalogue),
        request_(request),
        finish_row_(finish_row),
        timed_(purpose == Purpose::compare),
        plan_(make_plan(catalogue, request, purpose)),
        recorded_(catalogue.recorded_digests) {
    record_.environment = describe_environment(catalogue, plan_);
    record_.max_ratio = request.max_ratio;
    record_.notes = plan_.notes;
    if (timed_) note_other_kokkos(catalogue.tuned_for_kokkos, record_);
    for (const Job& job : plan_.jobs) rows_ += job.variants.size();
  }

  Record run() {
    serve_counting([this](std::size_t row, const std::string& name, const auto& use) {
      rebuild(row, name, use);
    });
    if (timed_) measure_ceilings();
    for (const Job& job : plan_.jobs) {
      if (run_job(job)) continue;
      record_.incomplete = record_.results.size() < rows_;
      record_.notes.push_back(concat("The GPU cannot be used after a kernel fault, so ",
                                     rows_ - record_.results.size(), " later rows did not run"));
      return record_;
    }
    profile_rows();
    if (request_.explain) {
      explain_rows(record_);
      for (Result& row : record_.results) finish_row_(row);
    }
    return record_;
  }

 private:
  bool is_wanted_on_host() const {
    return !plan_.uses_gpu() || !request_.backends.empty() || request_.baseline == "kokkos-host";
  }
  bool is_timed(const Backend& backend) const {
    return timed_ && (backend.on_gpu() || is_wanted_on_host());
  }

  void measure_ceilings() {
    if (plan_.uses_gpu()) {
      gpu().measure_ceilings(record_.environment);
      caches_.gpu_bytes = static_cast<double>(gpu().cache_bytes());
    }
    for (const Backend* backend : plan_.backends) {
      if (backend->on_gpu() || !is_timed(*backend)) continue;
      record_.environment.host_copy_gb_per_s = measure_host_copy(backend->threads());
      caches_.host_bytes = host_cache_bytes();
    }
  }

  std::vector<Entrant> entrants_of(const Job& job, const Problem& problem,
                                   const Variant& variant) const {
    const bool small = !job.full_size && problem.work.bytes <= most_host_bytes &&
                       problem.work.operations <= most_host_operations;
    std::vector<Backend*> backends;
    std::copy_if(
        plan_.backends.begin(), plan_.backends.end(), std::back_inserter(backends),
        [&](const Backend* backend) { return backend->on_gpu() || is_wanted_on_host() || small; });
    return line_up(catalogue_, request_, variant, backends);
  }

  Result begin_row(const Job& job, const Variant& variant) const {
    Result result = describe_row(job, variant, request_);
    if (request_.on_progress) request_.on_progress(record_, result, rows_);
    return result;
  }

  Problem problem_of(const Job& job) const {
    announce({"making the inputs", ""});
    Problem problem = make_problem(*job.scenario, job.settings, request_.seed, request_.inputs);
    for (auto& [name, output] : problem.outputs) {
      if (request_.tolerance && is_float(output.type)) output.tolerance = request_.tolerance;
    }
    return problem;
  }

  /// False if the GPU was lost.
  bool run_job(const Job& job) {
    begin_row(job, *job.variants.front());
    const Problem problem = problem_of(job);
    announce({"computing the reference", ""});
    const Reference reference =
        job.scenario->reference ? job.scenario->reference(problem) : Reference{};
    const std::string input_digest = digest(problem.inputs);

    for (const Variant* variant : job.variants) {
      Result result = begin_row(job, *variant);
      describe_problem(problem, input_digest, result);
      announce({"starting", ""});
      try {
        run_row(job, problem, reference, *variant, result);
      } catch (const InputError&) {
        throw;
      } catch (const std::exception& error) {
        result.verdict = Verdict::failed;
        result.findings.push_back(failure_in(result, FindingKind::error, error.what()));
      }
      finish_row_(result);
      record_.results.push_back(result);
      if (request_.on_row) request_.on_row(result);
      if (result.verdict == Verdict::failed && gpu_is_lost()) return false;
    }
    return true;
  }

  void run_row(const Job& job, const Problem& problem, const Reference& reference,
               const Variant& variant, Result& result) const {
    std::deque<Run> runs;
    {
      Checker checker(*job.scenario, problem, reference, catalogue_.fast_math, job.is_edge, result);
      for (const auto& [contestant, backend] : entrants_of(job, problem, variant)) {
        checker.add(runs.emplace_back(problem, contestant, *backend, request_.bare_buffers));
      }
      if (runs.empty()) throw BackendError("no back end here can run this variant");
      checker.finish(request_.inputs.empty() ? &recorded_ : nullptr);
    }
    if (!timed_ || (!passes(result.verdict) && !request_.time_anyway)) return;
    if (!passes(result.verdict)) result.findings.push_back({FindingKind::timed_anyway});

    // A host is no match for a GPU, so they race only if the user chose the baseline.
    std::vector<Run*> rivals;
    std::vector<Run*> apart;
    for (Run& run : runs) {
      if (!is_timed(run.backend())) continue;
      const bool alike = run.backend().on_gpu() == runs.front().backend().on_gpu();
      (alike || !request_.baseline.empty() ? rivals : apart).push_back(&run);
    }
    for (Run* run : apart) time({run}, result);
    if (!rivals.empty()) time(rivals, result);
    hold_to_ceilings(record_.environment, caches_, result);
  }

  void time(const std::vector<Run*>& runs, Result& result) const {
    const double usual_seconds = runs.front()->backend().on_gpu() ? 1 : 0.25;
    const double seconds = request_.max_seconds > 0 ? request_.max_seconds : usual_seconds;
    std::vector<std::string> names(runs.size());
    std::transform(runs.begin(), runs.end(), names.begin(), [](Run* run) { return run->name(); });
    add_times(names, time_in_turns(runs, schedule_for(request_.max_ratio, seconds)),
              request_.max_ratio, result);
  }

  void rebuild(std::size_t row, const std::string& name, const std::function<void(Run&)>& use) {
    for (const Job& job : plan_.jobs) {
      if (row >= job.variants.size()) {
        row -= job.variants.size();
        continue;
      }
      if (rebuilt_job_ != &job) rebuilt_problem_ = problem_of(job);
      rebuilt_job_ = &job;
      for (const auto& [contestant, backend] :
           entrants_of(job, rebuilt_problem_, *job.variants[row])) {
        if (contestant.name != name) continue;
        Run run(rebuilt_problem_, contestant, *backend);
        use(run);
      }
      return;
    }
  }

  /// After all the timing, since a profiler slows launches.
  void profile_rows() {
    auto row = record_.results.begin();
    for (const Job& job : plan_.jobs) {
      std::optional<Problem> problem;
      for (const Variant* variant : job.variants) {
        Result& result = *row++;
        const bool raced_on_gpu = plan_.uses_gpu() && !races_of(result).empty();
        if (result.verdict == Verdict::failed || !(request_.explain || raced_on_gpu)) continue;
        if (request_.on_progress) request_.on_progress(record_, result, rows_);
        if (!problem) problem = problem_of(job);
        std::deque<Run> runs;
        for (const auto& [contestant, backend] : entrants_of(job, *problem, *variant)) {
          if (request_.explain || backend->on_gpu()) {
            runs.emplace_back(*problem, contestant, *backend);
          }
        }
        if (request_.explain) observe_row(runs, result, record_.notes);
        if (raced_on_gpu) look_for_host_copies(runs, result, record_.notes);
        finish_row_(result);
      }
    }
  }

  const Catalogue& catalogue_;
  const Request& request_;
  const FinishRow& finish_row_;
  bool timed_;
  Plan plan_;
  RecordedDigests recorded_;
  CacheSizes caches_;
  Record record_;
  std::size_t rows_ = 0;
  const Job* rebuilt_job_ = nullptr;
  Problem rebuilt_problem_;
};

}  // namespace

Record run_request(const Catalogue& catalogue, const Request& request, Purpose purpose,
                   const FinishRow& finish_row) {
  return Comparison(catalogue, request, purpose, finish_row).run();
}

}  // namespace parity
