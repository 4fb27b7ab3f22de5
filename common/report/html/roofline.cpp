#include <cmath>

#include "report/facts.hpp"
#include "report/html/canvas.hpp"
#include "report/html/plots.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

constexpr Box plot{52, 32, 640, 380};
constexpr double key_left = plot.right + 28;
constexpr double key_line = 17;
/// A search reads almost nothing, and would squeeze every other case into a corner.
constexpr double highest_intensity = 1e4;

double intensity_of(const Result& result) {
  return result.bytes > 0 ? std::min(result.operations / result.bytes, highest_intensity)
                          : highest_intensity;
}

double giga_rate(const Result& result, const BackendResult& backend) {
  return result.operations / backend.median_ms / 1e6;
}

/// The timed results, with each sweep standing for itself by its largest member.
Results representatives(const Record& record) {
  const auto key = [](const Result* result) {
    return std::pair(result->swept.empty() ? case_of(*result) : result->name + "\n",
                     result->variant);
  };
  Results chosen;
  for (const Results& same :
       group_by(select(record, [](const Result& r) { return is_timed(r); }), key)) {
    chosen.push_back(*std::max_element(same.begin(), same.end(), [](const auto* a, const auto* b) {
      return a->operations < b->operations;
    }));
  }
  return chosen;
}

/// The first place near `wanted` that is clear of everything in `taken`, which it then joins.
Point free_place(Point wanted, std::vector<Point>& taken) {
  Point place = wanted;
  for (const Point step : {Point{15, 0},
                           {-15, 0},
                           {0, -15},
                           {14, -13},
                           {-14, -13},
                           {14, 13},
                           {-14, 13},
                           {0, 16},
                           {30, 0},
                           {-30, 0},
                           {0, -29}}) {
    place = {wanted.x + step.x, wanted.y + step.y};
    if (std::none_of(taken.begin(), taken.end(), [&](Point other) {
          return std::abs(other.x - place.x) < 13.5 && std::abs(other.y - place.y) < 12;
        })) {
      break;
    }
  }
  taken.push_back(place);
  return place;
}

struct Roof {
  std::string name;
  double rate;
  const char* unit;
  const char* dashes;
};

std::vector<Roof> measured(std::vector<Roof> roofs) {
  roofs.erase(std::remove_if(roofs.begin(), roofs.end(), [](const Roof& r) { return r.rate <= 0; }),
              roofs.end());
  return roofs;
}

}  // namespace

Figure roofline(const Record& record) {
  const Environment& environment = record.environment;
  const std::vector<Roof> slopes =
      measured({{"copy", environment.copy_gb_per_s, "GB/s", ""},
                {"host copy", environment.host_copy_gb_per_s, "GB/s", "10 3 2 3"}});
  const std::vector<Roof> flats =
      measured({{"fp32", environment.fp32_gflop_per_s, "GFLOP/s", "12 3"},
                {"fp64", environment.fp64_gflop_per_s, "GFLOP/s", "5 4"},
                {"int32", environment.int32_gop_per_s, "Gop/s", "1.5 3"}});
  Results results;
  std::vector<std::string> without_arithmetic;
  std::vector<std::string> variants;
  std::vector<double> intensities{0.25, 4};
  std::vector<double> rates;
  for (const Result* result : representatives(record)) {
    if (result->operations <= 0) {
      add_once(without_arithmetic, result->name);
      continue;
    }
    results.push_back(result);
    add_once(variants, result->variant);
    intensities.push_back(intensity_of(*result));
    for (const std::string& name : timed_backend_names({result})) {
      rates.push_back(giga_rate(*result, result->backends.at(name)));
    }
  }
  if (results.empty() || slopes.empty()) return {};

  double peak = 0;
  for (const Roof& flat : flats) peak = std::max(peak, flat.rate);
  if (peak > 0) intensities.push_back(std::min(4 * peak / slopes[0].rate, highest_intensity));
  const LogAxis x(intensities, plot.left, plot.right);
  rates.insert(rates.end(), {slopes[0].rate * x.least(), peak > 0 ? peak : 4 * slopes[0].rate});
  const LogAxis y(rates, plot.bottom, plot.top);
  Canvas canvas;
  canvas.axes(plot, x, "operations per byte", y, "10\u2079 operations per second");

  // The roofs, and their key.
  double key_y = plot.top - 14;
  const auto draw_roof = [&](const Roof& roof, Point from, Point to) {
    const Stroke stroke{ink, 1.4, roof.dashes};
    canvas.line({{x(from.x), y(from.y)}, {x(to.x), y(to.y)}}, stroke);
    canvas.line({{key_left - 6, key_y}, {key_left + 22, key_y}}, stroke);
    canvas.text({key_left + 30, key_y},
                concat(roof.name, " ", significant(roof.rate, 3), " ", roof.unit));
    key_y += key_line;
  };
  for (const Roof& slope : slopes) {
    const double from = std::clamp(y.least() / slope.rate, x.least(), x.most());
    const double to = std::clamp((peak > 0 ? peak : y.most()) / slope.rate, x.least(), x.most());
    draw_roof(slope, {from, from * slope.rate}, {to, to * slope.rate});
  }
  for (const Roof& flat : flats) {
    draw_roof(flat, {flat.rate / slopes[0].rate, flat.rate}, {x.most(), flat.rate});
  }

  // The points of each case, joined by a line.
  std::vector<Point> taken;
  std::vector<Point> highest;
  const std::vector<Results> cases = group_by(results, [](const Result* r) { return case_of(*r); });
  const std::vector<std::string> contestants = timed_backend_names(results);
  std::map<std::string, Marker> key;
  for (const Results& same : cases) {
    std::vector<Point> points;
    for (const Result* result : same) {
      for (const std::string& name : timed_backend_names({result})) {
        const double rate = giga_rate(*result, result->backends.at(name));
        const Marker marker = marker_for(variants, result->variant, contestants, name);
        key[concat(result->variant, ", ", name)] = marker;
        points.push_back({x(intensity_of(*result)), y(rate)});
        canvas.marker(points.back(), marker,
                      concat(result->title(), " on ", name, ": ", significant(rate, 3), " Gop/s"));
      }
    }
    std::sort(points.begin(), points.end(), [](Point a, Point b) { return a.y < b.y; });
    canvas.line(points, {soft_ink, 0.6});
    highest.push_back(points[0]);
    taken.insert(taken.end(), points.begin(), points.end());
  }
  for (const auto& [words, marker] : key) {
    canvas.marker({key_left + 8, key_y + 6}, marker);
    canvas.text({key_left + 30, key_y + 6}, words);
    key_y += key_line;
  }
  for (std::size_t i = 0; i < cases.size(); ++i) {
    canvas.text(free_place(highest[i], taken), concat(i + 1), {Anchor::middle, ink, true});
    canvas.text({key_left + 8, key_y + 12}, concat(i + 1), {Anchor::middle, ink, true});
    canvas.text({key_left + 30, key_y + 12}, shortened(case_of(*cases[i][0]), 32));
    key_y += key_line;
  }

  std::string caption =
      "Rates count each case's declared least bytes and operations. The lines are the ceilings "
      "measured in the same run.";
  if (std::count(intensities.begin(), intensities.end(), highest_intensity) > 0) {
    caption += " More than " + tick_label(highest_intensity) +
               " operations per byte are drawn as that many.";
  }
  if (!without_arithmetic.empty()) {
    caption += " Not drawn, as they declare no arithmetic: " + join(without_arithmetic) + ".";
  }
  return {canvas.finish(page_width, std::max(plot.bottom + 42, key_y + 8), "Roofline"), caption};
}

}  // namespace parity::report
