// The page's plots of two whole programs.
#include <algorithm>
#include <cmath>

#include "parity/error.hpp"
#include "report/html/canvas.hpp"
#include "report/programs/facts.hpp"
#include "report/programs/views.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

constexpr const char* gain_colour = "#0072b2";
constexpr const char* loss_colour = "#d55e00";
constexpr const char* bystander_colour = "#9a9a9a";
constexpr std::size_t most_panels = 48;
constexpr std::size_t most_bars = 14;

/// The ranges that all panels share, so that they can be compared.
struct Extent {
  double launches = 1;
  int least_exponent = 0;
  int most_exponent = 0;
  bool has_nan = false;
};

Extent extent_of(const Result& result, const std::vector<const ArrayHistory*>& arrays) {
  constexpr double widest_exponent = 30;
  Extent extent;
  extent.launches = std::max(1.0, static_cast<double>(account_of(result, 0).whole.launches[0]) /
                                      std::max(result.programs->ranks, 1));
  double least = widest_exponent;
  double most = -widest_exponent;
  for (const ArrayHistory* array : arrays) {
    for (const std::int64_t launch : array->launches) {
      extent.launches = std::max(extent.launches, static_cast<double>(launch));
    }
    for (const double distance : array->distances) {
      extent.has_nan = extent.has_nan || !std::isfinite(distance);
      if (!std::isfinite(distance) || distance <= 0) continue;
      const double exponent = std::clamp(std::log10(distance), -widest_exponent, widest_exponent);
      least = std::min(least, exponent);
      most = std::max(most, exponent);
    }
  }
  if (least > most) least = most = -1;
  extent.least_exponent = static_cast<int>(std::floor(least));
  extent.most_exponent = std::max(static_cast<int>(std::ceil(most)), extent.least_exponent + 1);
  return extent;
}

/// Launches across and distance up. Zero and NaN have no logarithm, and get lines of their own.
struct DistancePanel {
  static constexpr double band = 16;
  Box box;
  Extent extent;

  double x(double launch) const {
    return box.left + (box.right - box.left) * std::clamp(launch / extent.launches, 0.0, 1.0);
  }

  double y(double distance) const {
    if (!std::isfinite(distance)) return box.top;
    if (distance <= 0) return box.bottom;
    const double share = (std::log10(distance) - extent.least_exponent) /
                         (extent.most_exponent - extent.least_exponent);
    const double top = box.top + (extent.has_nan ? band : 0);
    return box.bottom - band - std::clamp(share, 0.0, 1.0) * (box.bottom - band - top);
  }

  void grid(Canvas& canvas, bool labelled) const {
    const auto level = [&](double distance, const std::string& label) {
      canvas.line({{box.left, y(distance)}, {box.right, y(distance)}}, {faint_ink});
      if (labelled) canvas.text({box.left - 6, y(distance)}, label, {Anchor::end, soft_ink});
    };
    level(0, "0");
    if (extent.has_nan) level(HUGE_VAL, "NaN");
    const double decades = extent.most_exponent - extent.least_exponent;
    const auto stride =
        static_cast<int>(std::ceil(decades * 24 / (box.bottom - box.top - 2 * band)));
    for (int power = extent.most_exponent; power >= extent.least_exponent; power -= stride) {
      level(std::pow(10.0, power), power == 0 ? "1" : concat("1e", power));
    }

    const double least_step = std::max(1.0, extent.launches * 60 / (box.right - box.left));
    double step = std::pow(10.0, std::ceil(std::log10(least_step)));
    step /= step >= 5 * least_step ? 5 : step >= 2 * least_step ? 2 : 1;
    for (int i = 0; i * step <= extent.launches; ++i) {
      const double at = x(i * step);
      canvas.line({{at, box.bottom}, {at, box.bottom + 4}}, {soft_ink});
      canvas.text({at, box.bottom + 13}, tick_label(i * step), {Anchor::middle, soft_ink});
    }
  }

  /// In steps, since a distance holds until the next write.
  void curve(Canvas& canvas, const ArrayHistory& array, const Stroke& stroke,
             const std::string& name) const {
    std::vector<Point> points;
    for (std::size_t i = 0; i < std::min(array.launches.size(), array.distances.size()); ++i) {
      const double at = x(static_cast<double>(array.launches[i]));
      points.push_back({at, points.empty() ? y(0) : points.back().y});
      points.push_back({at, y(array.distances[i])});
    }
    if (points.empty()) return;
    points.push_back({box.right, points.back().y});
    canvas.line(points, stroke, concat(name, ": ends at ", distance_text(array.last_distance)));
  }

  /// A site that the baseline has no launch for cannot be placed.
  bool mark(Canvas& canvas, const std::optional<Site>& site, const Stroke& stroke) const {
    if (!site || site->launch[0] < 0) return false;
    const double at = x(static_cast<double>(site->launch[0]));
    canvas.line({{at, box.top - 6}, {at, box.bottom}}, stroke);
    return true;
  }
};

bool is_blamed(const Divergence& divergence, const ArrayHistory& array) {
  const std::optional<Site>& site = divergence.suspect ? divergence.suspect : divergence.first;
  return site && site->array == array.names;
}

std::vector<const ArrayHistory*> ever_apart(const ProgramComparison& programs) {
  std::vector<const ArrayHistory*> arrays;
  for (const ArrayHistory* array : judged_arrays(programs)) {
    const auto apart = [](double distance) { return distance != 0; };
    if (std::any_of(array->distances.begin(), array->distances.end(), apart)) {
      arrays.push_back(array);
    }
  }
  return arrays;
}

}  // namespace

Figure distance_plot(const Result& result) {
  const ProgramComparison& programs = *result.programs;
  const std::vector<const ArrayHistory*> arrays = ever_apart(programs);
  if (arrays.empty()) return {};
  const Extent extent = extent_of(result, arrays);
  const Divergence& divergence = programs.divergence;
  constexpr double row_height = 18;
  const std::array sites{std::pair("first difference", &divergence.first),
                         std::pair("suspect", &divergence.suspect),
                         std::pair("first NaN", &divergence.first_nan)};
  double top = 20;
  for (const auto& [role, site] : sites) top += *site ? row_height : 0;
  const DistancePanel panel{{52, top, page_width - 24, top + 256}, extent};
  Canvas canvas;
  panel.grid(canvas, true);
  canvas.text({page_width / 2, panel.box.bottom + 32}, programs.contestants[0] + "'s launches",
              {Anchor::middle});
  std::string bold;
  for (const bool blamed : {false, true}) {
    for (const ArrayHistory* array : arrays) {
      if (is_blamed(divergence, *array) != blamed) continue;
      const std::string name = paired_name(programs, array->names);
      panel.curve(canvas, *array, blamed ? Stroke{loss_colour, 2.5} : Stroke{bystander_colour},
                  name);
      if (blamed) bold = " The bold line is " + name + ".";
    }
  }
  double row = 12;
  for (const auto& [role, site] : sites) {
    const bool suspect = site == &divergence.suspect;
    if (!panel.mark(canvas, *site, {ink, 1, suspect ? "" : "3 3"})) continue;
    const double at = panel.x(static_cast<double>((*site)->launch[0]));
    canvas.text({at, row}, concat(role, ": ", brief_name((*site)->kernel[1])),
                {at < page_width / 2 ? Anchor::start : Anchor::end, ink, suspect});
    canvas.line({{at, row + 7}, {at, row + 11}}, {ink});
    row += row_height;
  }
  return {canvas.finish(page_width, panel.box.bottom + 44, "Distance over the launches"),
          "The relative distance between the programs, for each array that ever differs. Rounding "
          "creeps up; a mistake jumps." +
              bold};
}

Figure distance_panels(const Result& result) {
  const ProgramComparison& programs = *result.programs;
  std::vector<const ArrayHistory*> arrays = ever_apart(programs);
  if (arrays.size() < 2) return {};
  const Extent extent = extent_of(result, arrays);
  constexpr std::size_t columns = 4;
  constexpr double width = (page_width - 52) / columns;
  constexpr double height = 150;
  const std::size_t all = arrays.size();
  arrays.resize(std::min(all, most_panels));
  Canvas canvas;
  double top = 0;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const double left = 52 + width * static_cast<double>(i % columns);
    if (i > 0 && i % columns == 0) top += height;
    const DistancePanel panel{{left, top + 30, left + width - 30, top + height - 26}, extent};
    const bool blamed = is_blamed(programs.divergence, *arrays[i]);
    canvas.text({left, top + 14}, shortened(array_name(arrays[i]->names), 22),
                {Anchor::start, ink, true});
    panel.grid(canvas, i % columns == 0);
    panel.mark(canvas, programs.divergence.suspect, {soft_ink});
    panel.curve(canvas, *arrays[i], {blamed ? loss_colour : gain_colour, 1.5},
                paired_name(programs, arrays[i]->names));
  }
  return {canvas.finish(page_width, top + height, "Each array's distance over the launches"),
          concat(all > most_panels ? concat(most_panels, " of ", all, " arrays") : "Each array",
                 " alone, on the same scales, the furthest apart at the end first.",
                 programs.divergence.suspect ? " The upright line is the suspect's launch." : "")};
}

Figure own_error_plot(const Result& result) {
  constexpr double least = 1e-18;
  constexpr double decades = 18;
  constexpr double left = 330;
  constexpr double right = page_width - 70;
  constexpr double row_height = 21;
  std::vector<OwnError> errors = result.programs->divergence.own_errors;
  const std::size_t all = errors.size();
  errors.erase(std::find_if(errors.begin(), errors.end(),
                            [](const OwnError& error) { return error.distance == 0; }),
               errors.end());
  const std::size_t exact = all - errors.size();
  errors.resize(std::min(errors.size(), 2 * most_bars));
  if (errors.empty()) return {};
  const auto x = [&](double distance) {
    return left + (right - left) *
                      (distance < 1 ? std::log10(std::max(distance, least) / least) / decades : 1);
  };
  Canvas canvas;
  const double bottom = 6 + row_height * static_cast<double>(errors.size());
  for (int power = 0; power >= -decades; power -= 3) {
    const double at = x(std::pow(10.0, power));
    canvas.line({{at, 3}, {at, bottom}}, {faint_ink});
    canvas.text({at, bottom + 12}, power == 0 ? "1" : concat("1e", power),
                {Anchor::middle, soft_ink});
  }
  double y = 14;
  for (const OwnError& error : errors) {
    const std::string amount = distance_text(error.distance);
    canvas.text({left - 10, y}, shortened(error.kernel, 42), {Anchor::end});
    canvas.rectangle(
        {left, y - 7, x(error.distance), y + 7},
        error.distance <= error.rounding ? gain_colour : loss_colour,
        concat(error.kernel, ": ", amount, "; rounding explains ", distance_text(error.rounding)));
    canvas.line({{x(error.rounding), y - 9}, {x(error.rounding), y + 9}}, {ink, 2});
    canvas.text({std::max(x(error.distance), x(error.rounding)) + 6, y}, amount,
                {Anchor::start, soft_ink});
    y += row_height;
  }
  return {canvas.finish(page_width, bottom + 24, "Each kernel's own error"),
          concat("The most that each kernel differs by on identical inputs, in lockstep. The "
                 "upright mark is the most that rounding explains.",
                 exact > 0 ? concat(" Not shown, since they give the same bits: ",
                                    count_of(exact, "kernel"), '.')
                           : "")};
}

Figure gap_plot(const Result& result) {
  const ProgramComparison& programs = *result.programs;
  const TimeAccount account = account_of(result, most_bars);
  double least = 0;
  double most = 0;
  for (const TimeLine& line : account.parts) {
    least = std::min(least, line.lost());
    most = std::max(most, line.lost());
  }
  if (least == most) return {};

  constexpr double left = 330;
  constexpr double right = page_width - 160;
  constexpr double row_height = 21;
  const auto x = [&](double ms) { return left + (right - left) * (ms - least) / (most - least); };
  Canvas canvas;
  double y = 14;
  for (const TimeLine& line : account.parts) {
    std::string name = line.names[1];
    if (name.empty()) name = concat(line.names[0], " (", programs.contestants[0], " only)");
    if (line.outside) name.insert(0, "outside kernels: ");
    const std::string share = account.share_of_gap(line);
    const std::string amount = concat(line.lost() > 0 ? "+" : "", significant(line.lost(), 3),
                                      " ms", share.empty() ? "" : ", " + share);
    const double end = x(std::max(line.lost(), 0.0));
    canvas.text({left - 10, y}, shortened(name, 42), {Anchor::end, line.outside ? soft_ink : ink});
    canvas.rectangle({x(std::min(line.lost(), 0.0)), y - 7, end, y + 7},
                     line.outside      ? bystander_colour
                     : line.lost() > 0 ? loss_colour
                                       : gain_colour,
                     concat(name, ": ", amount));
    canvas.text({end + 6, y}, amount, {Anchor::start, soft_ink});
    y += row_height;
  }
  canvas.line({{x(0), 3}, {x(0), y - 10}}, {ink});
  return {canvas.finish(page_width, y - 4, "Each kernel's share of the gap"),
          concat("Time that ", programs.contestants[1],
                 " loses (to the right) or gains (to the left) against ", programs.contestants[0],
                 ". The bars add up to the gap", programs.main_loop ? " in the main loop, " : ", ",
                 significant(account.loop.lost(), 3), " ms.")};
}

}  // namespace parity::report
