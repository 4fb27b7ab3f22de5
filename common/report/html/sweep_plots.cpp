#include <charconv>
#include <cmath>
#include <set>

#include "report/facts.hpp"
#include "report/html/canvas.hpp"
#include "report/html/plots.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

constexpr double width = page_width / 2 - 10;
constexpr Box frame{52, 50, width - 14, 260};

/// A parameter's value if a logarithmic axis can show it, and otherwise 0.
double size_of(const Result& result, const std::string& parameter) {
  const auto found = result.parameters.find(parameter);
  if (found == result.parameters.end()) return 0;
  const std::string& text = found->second;
  double value = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  return end == text.data() + text.size() && std::isfinite(value) && value > 0 ? value : 0;
}

/// The swept parameter with the most sizes. Empty if none has two.
std::string widest_parameter(const Results& sweep) {
  std::string widest;
  std::size_t most = 1;
  for (const std::string& parameter : sweep[0]->swept) {
    std::set<double> sizes;
    for (const Result* result : sweep) sizes.insert(size_of(*result, parameter));
    sizes.erase(0);
    if (sizes.size() <= most) continue;
    most = sizes.size();
    widest = parameter;
  }
  return widest;
}

/// The case, with the values of its other swept parameters.
std::string heading_of(const Result& result, const std::string& parameter) {
  Settings others;
  for (const auto& [name, value] : result.parameters) {
    if (name != parameter && std::count(result.swept.begin(), result.swept.end(), name) > 0) {
      others[name] = value;
    }
  }
  return others.empty() ? result.name : result.name + " [" + describe(others) + "]";
}

/// From what size one contestant's ratio stays level. `races` are in order of size.
std::string break_even(const std::vector<Race>& races, const std::string& parameter) {
  const auto first = std::find_if(races.rbegin(), races.rend(), [](const Race& race) {
    return race.ratio.median > 1 + level_margin;
  });
  const std::string start =
      races[0].row->variant + ": " + in_prose(races[0].contestant) + " costs ";
  const std::string limit = percent(level_margin);
  if (first == races.rbegin()) return start + "over " + limit + " at the largest size. ";
  if (first == races.rend()) return start + "at most " + limit + " at every size. ";
  return concat(start, "at most ", limit, " from ", parameter, " = ",
                first.base()->row->parameters.at(parameter), ". ");
}

std::string break_even(const Results& results, const std::string& parameter) {
  std::string text;
  for (const auto& races :
       group_by(all_races(results), [](const Race& race) { return race.contestant; })) {
    if (races.size() == results.size()) text += break_even(races, parameter);
  }
  return text;
}

/// The results of one plot.
struct Sweep {
  std::string setup;
  std::string parameter;
  Results results;
};

Figure sweep_plot(Sweep sweep) {
  Results& results = sweep.results;
  const std::string& parameter = sweep.parameter;
  std::stable_sort(results.begin(), results.end(), [&](const Result* a, const Result* b) {
    return size_of(*a, parameter) < size_of(*b, parameter);
  });
  std::vector<double> sizes;
  std::vector<double> times;
  std::vector<std::string> variants;
  for (const Result* result : results) {
    sizes.push_back(size_of(*result, parameter));
    add_once(variants, result->variant);
    for (const auto& [name, backend] : result->backends) times.push_back(backend.median_ms);
  }
  const LogAxis x(sizes, frame.left, frame.right);
  const LogAxis y(times, frame.bottom, frame.top);
  const std::string heading = heading_of(*results[0], parameter);
  Canvas canvas;
  canvas.text({4, 14}, shortened(heading, 60), {Anchor::start, ink, true});
  canvas.text({frame.right, frame.top - 14}, shortened(sweep.setup, 56), {Anchor::end, soft_ink});
  canvas.axes(frame, x, parameter, y, "ms");

  const std::vector<std::string> contestants = timed_backend_names(results);
  std::string caption;
  double key_y = frame.bottom + 50;
  for (const Results& of_variant : group_by(results, [](const Result* r) { return r->variant; })) {
    double key_x = frame.left;
    for (const std::string& name : timed_backend_names(of_variant)) {
      const Marker marker = marker_for(variants, of_variant[0]->variant, contestants, name);
      const Stroke stroke{marker.colour(), 1.2, marker.hollow ? "" : "4 3"};
      std::vector<Point> points;
      for (const Result* result : of_variant) {
        const BackendResult* backend = timed_backend(*result, name);
        if (backend == nullptr) continue;
        points.push_back({x(size_of(*result, parameter)), y(backend->median_ms)});
        canvas.marker(
            points.back(), marker,
            concat(result->title(), " on ", name, ": ", significant(backend->median_ms), " ms"));
      }
      canvas.line(points, stroke);
      const std::string words = concat(of_variant[0]->variant, ", ", name);
      canvas.marker({key_x, key_y}, marker);
      canvas.text({key_x + 12, key_y}, words);
      key_x += 30 + Canvas::text_width(words);
    }
    key_y += 18;
    caption += break_even(of_variant, parameter);
  }
  return {canvas.finish(width, key_y, concat(heading, ": time against ", parameter)), caption};
}

void add_sweeps(const Setup& setup, std::vector<Sweep>& sweeps) {
  const Results swept =
      select(setup.record, [](const Result& r) { return is_timed(r) && !r.swept.empty(); });
  for (Results& all :
       group_by(swept, [](const Result* r) { return std::pair(r->name, r->swept); })) {
    const std::string parameter = widest_parameter(all);
    if (parameter.empty()) continue;
    const auto has_no_size = [&](const Result* r) { return size_of(*r, parameter) == 0; };
    all.erase(std::remove_if(all.begin(), all.end(), has_no_size), all.end());
    const auto heading = [&](const Result* r) { return heading_of(*r, parameter); };
    for (const Results& results : group_by(all, heading)) {
      sweeps.push_back({setup.label, parameter, results});
    }
  }
}

}  // namespace

std::vector<Figure> sweep_plots(const std::vector<Setup>& setups) {
  std::vector<Sweep> sweeps;
  for (const Setup& setup : setups) add_sweeps(setup, sweeps);
  const auto heading = [](const Sweep& sweep) {
    return heading_of(*sweep.results[0], sweep.parameter);
  };
  std::vector<Figure> figures;
  for (const std::vector<Sweep>& same : group_by(sweeps, heading)) {
    std::transform(same.begin(), same.end(), std::back_inserter(figures), sweep_plot);
  }
  return figures;
}

}  // namespace parity::report
