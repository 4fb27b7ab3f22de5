// The result file's keys for two whole programs.
#pragma once

#include "parity/programs.hpp"
#include "report/files/keys.hpp"

namespace parity::report {

template <>
struct Fields<Interval> {
  template <class Value, class File>
  static void visit(Value& interval, File& file) {
    file.required("median", interval.median);
    file.required("low", interval.low);
    file.required("high", interval.high);
  }
};

template <>
struct Fields<Site> {
  template <class Value, class File>
  static void visit(Value& site, File& file) {
    file.required("kernel", site.kernel);
    file.distance("launch", site.launch);
    file.required("array", site.array);
    file.distance("distance", site.distance);
    file.if_set("rank", site.rank);
    file.if_set("elements", site.elements);
    file.if_set("misstep", site.misstep);
    file.always("confirmed", site.confirmed);
    file.distances("values", site.values);
    file.if_set("other_inputs", site.other_inputs);
  }
};

template <>
struct Fields<OwnError> {
  template <class Value, class File>
  static void visit(Value& error, File& file) {
    file.required("kernel", error.kernel);
    file.distance("distance", error.distance);
    file.always("rounding", error.rounding);
  }
};

template <>
struct Fields<Coverage> {
  template <class Value, class File>
  static void visit(Value& coverage, File& file) {
    file.always("arrays", coverage.arrays);
    file.always("handovers", coverage.handovers);
    file.always("printed", coverage.printed);
    file.always("exit_codes", coverage.exit_codes);
    file.always("within_tolerance", coverage.within_tolerance);
    file.always("in_doubt", coverage.in_doubt);
    file.always("differing", coverage.differing);
  }
};

template <>
struct Fields<Divergence> {
  template <class Value, class File>
  static void visit(Value& divergence, File& file) {
    file.or_null("first", divergence.first);
    file.or_null("suspect", divergence.suspect);
    file.or_null("first_nan", divergence.first_nan);
    file.if_set("furthest", divergence.furthest);
    file.or_null("rounding_only", divergence.rounding_only);
    file.always("culprits", divergence.culprits);
    file.if_set("own_errors", divergence.own_errors);
  }
};

template <>
struct Fields<TimeShare> {
  template <class Value, class File>
  static void visit(Value& share, File& file) {
    file.required("names", share.names);
    file.always("launches", share.launches);
    file.always("ms", share.ms);
  }
};

template <>
struct Fields<MainLoop> {
  template <class Value, class File>
  static void visit(Value& loop, File& file) {
    file.always("repeats", loop.repeats);
    file.always("steps", loop.steps);
    file.required("samples_ms", loop.samples_ms);
    file.if_set("ratio", loop.ratio);
  }
};

template <>
struct Fields<ArrayHistory> {
  template <class Value, class File>
  static void visit(Value& history, File& file) {
    file.required("names", history.names);
    file.if_set("bytes", history.bytes);
    file.if_set("types", history.types);
    file.if_set("places", history.places);
    file.if_set("ignored", history.ignored);
    file.if_set("is_result", history.is_result);
    file.if_set("differs", history.differs);
    file.if_set("in_doubt", history.in_doubt);
    file.distance("last_distance", history.last_distance);
    file.if_set("launches", history.launches);
    file.distances("distances", history.distances);
  }
};

template <>
struct Fields<ProgramComparison> {
  template <class Value, class File>
  static void visit(Value& programs, File& file) {
    file.always("contestants", programs.contestants);
    file.always("commands", programs.commands);
    file.always("kinds", programs.kinds);
    file.always("ranks", programs.ranks);
    file.always("runs", programs.runs);
    file.always("coverage", programs.coverage);
    file.required("divergence", programs.divergence);
    file.if_set("main_loop", programs.main_loop);
    file.if_set("launch_places", programs.launch_places);
    file.always("kernels", programs.kernels);
    file.if_set("outside_kernels", programs.outside);
    file.if_set("arrays", programs.arrays);
  }
};

}  // namespace parity::report
