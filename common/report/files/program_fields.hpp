// The result file's keys for two whole programs.
#pragma once

#include "parity/programs.hpp"
#include "report/files/keys.hpp"

namespace parity::report {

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
  }
};

template <>
struct Fields<Divergence> {
  template <class Value, class File>
  static void visit(Value& divergence, File& file) {
    file.or_null("first", divergence.first);
    file.or_null("suspect", divergence.suspect);
    file.or_null("first_nan", divergence.first_nan);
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
struct Fields<ArrayHistory> {
  template <class Value, class File>
  static void visit(Value& history, File& file) {
    file.required("names", history.names);
    file.if_set("ignored", history.ignored);
    file.if_set("differs", history.differs);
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
    file.required("divergence", programs.divergence);
    file.always("kernels", programs.kernels);
    file.if_set("outside_kernels", programs.outside);
    file.if_set("arrays", programs.arrays);
  }
};

}  // namespace parity::report
