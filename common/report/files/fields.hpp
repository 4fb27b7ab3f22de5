// The result file's keys, listed once for both reading and writing.
#pragma once

#include <type_traits>

#include "parity/result.hpp"
#include "report/files/profile_fields.hpp"
#include "report/files/program_fields.hpp"

namespace parity::report {

template <>
struct Fields<Environment> {
  template <class Value, class File>
  static void visit(Value& environment, File& file) {
    file.always("gpu", environment.gpu);
    file.always("compute_capability", environment.compute_capability);
    file.always("driver", environment.driver);
    file.always("cuda", environment.cuda);
    file.always("kokkos", environment.kokkos);
    file.always("kokkos_space", environment.kokkos_space);
    file.always("compiler", environment.compiler);
    file.always("cpu", environment.cpu);
    file.always("host_threads", environment.host_threads);
    file.always("parity", environment.parity);
    file.always("commit", environment.commit);
    file.always("date", environment.date);
    file.always("command", environment.command);
    file.always("fast_math", environment.fast_math);
    file.always("copy_gb_per_s", environment.copy_gb_per_s);
    file.always("fp32_gflop_per_s", environment.fp32_gflop_per_s);
    file.always("fp64_gflop_per_s", environment.fp64_gflop_per_s);
    file.always("int32_gop_per_s", environment.int32_gop_per_s);
    file.always("host_copy_gb_per_s", environment.host_copy_gb_per_s);
  }
};

template <>
struct Fields<Mismatch> {
  template <class Value, class File>
  static void visit(Value& mismatch, File& file) {
    file.required("output", mismatch.output);
    file.always("left", mismatch.left);
    file.always("right", mismatch.right);
    file.always("count", mismatch.count);
    file.always("compared", mismatch.compared);
    file.always("beyond_tolerance", mismatch.beyond_tolerance);
    file.always("first_index", mismatch.first_index);
    file.always("left_value", mismatch.left_value);
    file.always("right_value", mismatch.right_value);
    file.always("max_ulps", mismatch.max_ulps);
    file.distance("max_absolute", mismatch.max_absolute);
    file.distance("max_relative", mismatch.max_relative);
    file.if_set("nearer_reference", mismatch.nearer_reference);
    file.if_set("pattern", mismatch.pattern);
  }
};

template <>
struct Fields<Finding> {
  template <class Value, class File>
  static void visit(Value& finding, File& file) {
    std::string kind = finding.kind_name();
    file.required("kind", kind);
    if constexpr (!std::is_const_v<Value>) {
      finding.kind = finding_kind_named(kind);
      if (finding.kind == FindingKind::unrecognised) finding.unrecognised_name = kind;
    }
    file.always("effect", finding.effect);
    file.if_set("names", finding.names);
    file.distances("figures", finding.figures);
  }
};

template <>
struct Fields<BackendResult> {
  template <class Value, class File>
  static void visit(Value& backend, File& file) {
    file.always("digest", backend.digest);
    file.always("memory_bytes", backend.memory_bytes);
    file.if_set("processor", backend.processor);
    file.if_set("median_ms", backend.median_ms);
    file.if_set("dispatch_ms", backend.dispatch_ms);
    file.if_set("timer", backend.timer);
    file.if_set("ceiling_share", backend.ceiling_share);
    file.if_set("ceiling", backend.ceiling);
    file.if_set("ratio", backend.ratio);
    file.if_set("gate", backend.gate);
    file.if_set("profile", backend.profile);
    file.if_set("repeats", backend.repeats);
    file.if_set("samples_ms", backend.samples_ms);
  }
};

template <>
struct Fields<Result> {
  template <class Value, class File>
  static void visit(Value& result, File& file) {
    file.required("case", result.name);
    file.required("variant", result.variant);
    file.if_set("label", result.label);
    file.parameters("parameters", result.parameters);
    file.if_set("swept", result.swept);
    file.always("seed", result.seed);
    file.always("input_digest", result.input_digest);
    file.always("bytes", result.bytes);
    file.always("operations", result.operations);
    file.if_set("operation_type", result.operation_type);
    file.required("verdict", result.verdict);
    file.if_set("vacuous", result.vacuous);
    file.if_set("checked_against", result.checked_against);
    file.if_set("sampled", result.sampled);
    file.if_set("mismatches", result.mismatches);
    file.if_set("findings", result.findings);
    file.if_set("faults", result.faults);
    file.if_set("notes", result.notes);
    file.if_set("replay", result.replay);
    file.always("baseline", result.baseline);
    file.if_set("ratio", result.ratio);
    file.if_set("control", result.control);
    file.if_set("gate", result.gate);
    file.if_set("causes", result.causes);
    file.inlined("divergence", result.programs);
    file.always("backends", result.backends);
  }
};

template <>
struct Fields<Record> {
  template <class Value, class File>
  static void visit(Value& record, File& file) {
    file.required("environment", record.environment);
    file.if_set("max_ratio", record.max_ratio);
    file.if_set("incomplete", record.incomplete);
    file.if_set("notes", record.notes);
    file.required("results", record.results);
  }
};

}  // namespace parity::report
