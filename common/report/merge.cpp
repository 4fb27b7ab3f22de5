#include "report/merge.hpp"

#include <set>

#include "parity/formats.hpp"
#include "report/facts.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

using Records = std::vector<const Record*>;

Records pointers_to(const std::vector<Record>& records) {
  Records pointers;
  pointers.reserve(records.size());
  for (const Record& record : records) pointers.push_back(&record);
  return pointers;
}

/// What makes two runs' results incomparable, most telling first. A cluster's nodes may pair one
/// card with several processors, so the processor counts only without a card.
std::vector<std::string> traits_of(const Record* record) {
  const Environment& environment = record->environment;
  const auto named = [](const char* name, const std::string& value) {
    return value.empty() ? value : name + value;
  };
  return {machine_of(environment),
          named("Kokkos ", environment.kokkos),
          environment.fast_math ? "fast maths" : "",
          environment.kokkos_space,
          environment.gpu.empty() ? count_of(environment.host_threads, "thread") : "",
          named("CUDA ", environment.cuda),
          named("commit ", environment.commit),
          environment.compiler};
}

/// Names each group by its machine and Kokkos, and by as few other traits as tell them apart.
std::vector<std::string> labels_of(const std::vector<Records>& groups) {
  constexpr std::size_t always_named = 3;
  std::vector<std::vector<std::string>> parts(groups.size());
  std::size_t distinct = 0;
  for (std::size_t trait = 0; trait < traits_of(groups[0][0]).size(); ++trait) {
    auto longer = parts;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const std::string value = traits_of(groups[i][0])[trait];
      if (!value.empty()) longer[i].push_back(value);
    }
    const std::size_t now_distinct = std::set(longer.begin(), longer.end()).size();
    if (trait < always_named || now_distinct > distinct) {
      parts = longer;
      distinct = now_distinct;
    }
  }
  std::vector<std::string> labels;
  labels.reserve(parts.size());
  for (const auto& traits : parts) labels.push_back(join(traits));
  return labels;
}

Environment merged_environment(const Records& records) {
  using E = Environment;
  Environment merged = records[0]->environment;
  const auto distinct = [&](std::string E::*field) {
    std::vector<std::string> values;
    for (const Record* record : records) {
      if (!(record->environment.*field).empty()) add_once(values, record->environment.*field);
    }
    return values;
  };
  for (const auto field : {&E::gpu, &E::compute_capability, &E::driver, &E::cuda, &E::kokkos,
                           &E::kokkos_space, &E::compiler, &E::cpu, &E::parity, &E::commit}) {
    merged.*field = join(distinct(field), mixed_separator);
  }
  merged.command = join(distinct(&E::command), "\n");
  for (const Record* record : records) {
    const Environment& environment = record->environment;
    merged.fast_math = merged.fast_math || environment.fast_math;
    merged.date = std::max(merged.date, environment.date);
    if (environment.host_threads != merged.host_threads) merged.host_threads = 0;
  }
  // A ceiling is the best that the machine has shown, and means nothing for a mix of machines.
  for (const auto field : {&E::copy_gb_per_s, &E::fp32_gflop_per_s, &E::fp64_gflop_per_s,
                           &E::int32_gop_per_s, &E::host_copy_gb_per_s}) {
    for (const Record* record : records) {
      merged.*field = std::max(merged.*field, record->environment.*field);
    }
    if (distinct(field == &E::host_copy_gb_per_s ? &E::cpu : &E::gpu).size() > 1) merged.*field = 0;
  }
  return merged;
}

void extend_label(Result& result, const std::string& words) {
  result.label += (result.label.empty() ? "" : ", ") + words;
}

Record merge_records(const Records& records) {
  if (records.size() == 1) return *records[0];
  Record merged;
  merged.environment = merged_environment(records);
  const std::vector<Records> groups = group_by(records, traits_of);
  const std::vector<std::string> labels = labels_of(groups);
  std::map<std::string, int> repeats;
  std::set<double> limits;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (const Record* record : groups[i]) {
      for (Result result : record->results) {
        if (groups.size() > 1) extend_label(result, labels[i]);
        const int repeat = ++repeats[result.title()];
        if (repeat > 1) extend_label(result, concat("run ", repeat));
        merged.results.push_back(std::move(result));
      }
      for (const std::string& note : record->notes) add_once(merged.notes, note);
      merged.incomplete = merged.incomplete || record->incomplete;
      if (record->max_ratio) limits.insert(*record->max_ratio);
    }
  }
  if (limits.size() == 1) merged.max_ratio = *limits.begin();
  if (limits.size() > 1) {
    merged.notes.push_back("The merged runs were gated at different ratios: " + join(limits));
  }
  return merged;
}

}  // namespace

std::vector<Setup> by_setup(const std::vector<Record>& records) {
  if (records.empty()) return {};
  const std::vector<Records> groups = group_by(pointers_to(records), traits_of);
  const std::vector<std::string> labels = labels_of(groups);
  std::vector<Setup> setups;
  setups.reserve(groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    setups.push_back({labels[i], merge_records(groups[i])});
  }
  return setups;
}

}  // namespace parity::report

parity::Record parity::merge(const std::vector<Record>& records) {
  return records.empty() ? Record{} : report::merge_records(report::pointers_to(records));
}
