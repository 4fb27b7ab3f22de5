// The mistakes that `--mistake NAME` plants in the port. README.md says what each does.
#pragma once

#include <map>

#include "settings.hpp"

enum class Mistake {
  none,
  spark,
  wall,
  constant,
  neighbour,
  one_cell,
  literal,
  nan,
  range,
  swap,
  maximum,
};

struct Planted {
  Mistake mistake = Mistake::none;
  int first_step = 0;

  Mistake at(int step) const { return step >= first_step ? mistake : Mistake::none; }
};

/// All but the first start after the two programs have begun to round differently.
inline Planted plant(const Settings& settings) {
  const int early = 3;
  const int late = settings.steps * 3 / 4;
  const std::map<std::string, Planted> all{{"", {}},
                                           {"spark", {Mistake::spark, 0}},
                                           {"wall", {Mistake::wall, early}},
                                           {"constant", {Mistake::constant, early}},
                                           {"neighbour", {Mistake::neighbour, early}},
                                           {"one-cell", {Mistake::one_cell, late}},
                                           {"literal", {Mistake::literal, early}},
                                           {"nan", {Mistake::nan, late}},
                                           {"range", {Mistake::range, early}},
                                           {"swap", {Mistake::swap, late}},
                                           {"maximum", {Mistake::maximum, early}}};
  if (all.count(settings.mistake) == 0) refuse(settings.mistake);
  return all.at(settings.mistake);
}
