// Checks what the kernels rely on, and chooses the centres that clustering starts from.
#include <algorithm>
#include <cmath>
#include <limits>

#include "parity/system.hpp"
#include "scenarios/fcm/contract.hpp"
#include "scenarios/fcm/limits.hpp"
#include "scenarios/input/numbers.hpp"

namespace parity::fcm {
namespace {

void require_between(std::int64_t count, std::int64_t most, const char* what) {
  if (count < 1 || count > most) refuse("fcm takes 1 to ", most, ' ', what, ", not ", count);
}

/// A league's size is an int, and no kernel has more blocks than direct's 16 x 16 ones.
void require_grid(std::int64_t row_blocks, std::int64_t columns) {
  constexpr std::int64_t most_blocks = std::numeric_limits<std::int32_t>::max() - 1;
  if (row_blocks > most_blocks / divide_up<std::int64_t>(columns, direct_side)) {
    refuse("this size needs more than ", most_blocks, " blocks; use fewer rows or clusters");
  }
}

template <class Real>
void require_distances(const Array& array) {
  const Real* d = array.data<Real>();
  const std::int64_t count = array.size();
  std::int64_t first = count;
#pragma omp parallel for reduction(min : first) if (count > 65536)
  for (std::int64_t i = 0; i < count; ++i) {
    if (!(d[i] >= 0 && d[i] <= std::numeric_limits<Real>::max()) && i < first) first = i;
  }
  if (first < count) {
    refuse("distance[", first / array.extent(1), "][", first % array.extent(1), "] is ", d[first],
           ", but must be finite and not negative");
  }
}

template <class Real>
void define_membership(Problem& problem) {
  const Array& d = problem.require_input("distance", type_of<Real>(), 2);
  require_between(d.extent(1), most_clusters, "clusters");
  require_grid(divide_up<std::int64_t>(d.extent(0), direct_side), d.extent(1));
  problem.parameters.dictate("rows", d.extent(0));
  problem.parameters.dictate("clusters", d.extent(1));
  require_distances<Real>(d);

  problem.outputs["membership"] = {d.type(), d.shape()};
  problem.work = {2.0 * d.size_bytes(), 3.0 * d.size(), d.type()};
}

struct Extent {
  double widest_range = 0;
  double magnitude = 0;
};

template <class Real>
Extent extent_of(const Array& array) {
  const std::int64_t rows = array.extent(0);
  const std::int64_t features = array.extent(1);
  if (rows == 0) return {};
  const Real* x = array.data<Real>();
  std::vector<Real> low(x, x + features);
  std::vector<Real> high = low;
  for (std::int64_t row = 0; row < rows; ++row, x += features) {
    for (std::int64_t f = 0; f < features; ++f) {
      low[f] = std::min(low[f], x[f]);
      high[f] = std::max(high[f], x[f]);
    }
  }
  Extent extent;
  for (std::int64_t f = 0; f < features; ++f) {
    extent.widest_range = std::max(extent.widest_range, static_cast<double>(high[f]) - low[f]);
    extent.magnitude = std::max<double>({extent.magnitude, -low[f], high[f]});
  }
  return extent;
}

/// Keeps every squared distance, and their sum over all rows, within the range of Real.
template <class Real>
void require_scale(const Extent& extent, const Array& points, const char* what) {
  using Limits = std::numeric_limits<Real>;
  const char* remedy = sizeof(Real) == 4 ? "rescale, or use --set precision=f64" : "rescale";
  const double terms = static_cast<double>(points.size()) + points.extent(1);
  const double largest = std::sqrt(Limits::max() / (16 * terms));
  if (extent.magnitude > largest) {
    refuse(what, ": a coordinate of size ", extent.magnitude, " is over ", largest,
           ", where squared distances could overflow; ", remedy);
  }
  const double narrowest = std::sqrt(Limits::min() / Limits::epsilon());
  if (extent.widest_range > 0 && extent.widest_range < narrowest) {
    refuse(what, ": no feature spans more than ", extent.widest_range, ", and below ", narrowest,
           " squared distances underflow; ", remedy);
  }
}

/// Picks rows of a seeded sample, each the farthest from those before it, so that no two centres
/// coincide needlessly. Each goes halfway to the sample's mean: a centre that starts on a point
/// owns that point entirely, and can stay there.
template <class Real>
Array spread_start(const Array& points, std::int64_t clusters, std::uint64_t seed) {
  const std::int64_t features = points.extent(1);
  require_host_memory(static_cast<double>(clusters * features) * sizeof(Real), "the centres");
  Array start = Array::of<Real>({clusters, features});
  Real* centre = start.data<Real>();
  std::fill_n(centre, start.size(), 0);
  const std::vector<std::int64_t> sample =
      sample_indices(points.extent(0), std::max<std::int64_t>(4096, 2 * clusters), seed);
  const auto count = static_cast<std::int64_t>(sample.size());
  if (count == 0) return start;

  const Real* x = points.data<Real>();
  std::vector<double> mean(features);
  for (const std::int64_t row : sample) {
    for (std::int64_t f = 0; f < features; ++f) mean[f] += x[row * features + f];
  }
  for (double& sum : mean) sum /= static_cast<double>(count);

  std::vector<double> gap(count, std::numeric_limits<double>::infinity());
  for (std::int64_t k = 0; k < clusters; ++k, centre += features) {
    const Real* chosen =
        &x[sample[std::max_element(gap.begin(), gap.end()) - gap.begin()] * features];
    for (std::int64_t f = 0; f < features; ++f) {
      centre[f] = static_cast<Real>((chosen[f] + mean[f]) / 2);
    }
#pragma omp parallel for if (count * features > 262144)
    for (std::int64_t i = 0; i < count; ++i) {
      double distance = 0;
      for (std::int64_t f = 0; f < features; ++f) {
        distance = add_square<double>(distance, x[sample[i] * features + f], chosen[f]);
      }
      gap[i] = std::min(gap[i], distance);
    }
  }
  return start;
}

template <class Real>
void define_start(Problem& problem, const Array& points) {
  if (problem.inputs.count("start") == 0) {
    const std::int64_t clusters = problem.parameters.integer("clusters");
    require_between(clusters, most_centres, "clusters at stage=cluster");
    problem.derived["start"] = spread_start<Real>(points, clusters, problem.seed);
    return;
  }
  const Array& start = problem.require_input("start", points.type(), 2);
  require_between(start.extent(0), most_centres, "clusters at stage=cluster");
  if (start.extent(1) != points.extent(1)) {
    refuse("start has ", start.extent(1), " features, but points has ", points.extent(1));
  }
  problem.parameters.dictate("clusters", start.extent(0));
  require_finite(start, "start");
  require_scale<Real>({0, extent_of<Real>(start).magnitude}, points, "start");
}

template <class Real>
void define_clustering(Problem& problem) {
  constexpr Type type = type_of<Real>();
  Parameters& parameters = problem.parameters;
  const Array& points = problem.require_input("points", type, 2);
  const std::int64_t rows = points.extent(0);
  const std::int64_t features = points.extent(1);
  require_between(features, most_features, "features");
  parameters.dictate("rows", rows);
  parameters.dictate("features", features);
  require_finite(points, "points");
  const Extent extent = extent_of<Real>(points);
  require_scale<Real>(extent, points, "points");
  define_start<Real>(problem, points);
  problem.derived["magnitude"] = Array::from<double>(
      {std::max(extent.magnitude, extent_of<Real>(problem.array("start")).magnitude)}, {});
  const std::int64_t clusters = parameters.integer("clusters");
  require_grid(divide_up<std::int64_t>(rows, direct_side), clusters);
  require_grid(divide_up<std::int64_t>(rows, chunk_rows), clusters * (features + 1));

  const double usual_tolerance = type == Type::f32 ? 1e-6 : 1e-9;
  const double tolerance =
      parameters.is_auto("tolerance") ? usual_tolerance : parameters.real("tolerance");
  problem.derived["threshold"] =
      Array::from<Real>({static_cast<Real>(tolerance * extent.widest_range)}, {});

  problem.outputs["membership"] = {type, {rows, clusters}};
  problem.outputs["centres"] = {type, {clusters, features}};
  problem.outputs["previous_centres"] = {type, {clusters, features}};
  problem.outputs["objective"] = {type, {}};
  problem.outputs["iterations"] = {Type::i32, {}};

  // With a tolerance, one iteration is all that is sure to run.
  const std::int64_t most = parameters.integer("iterations");
  const double iterations = tolerance > 0 ? std::min<std::int64_t>(most, 1) : most;
  const double pairs = static_cast<double>(rows) * clusters;
  const double per_membership = 3.0 * features + 3;
  const double per_sum = 2.0 * features + 2;
  problem.work = {(iterations + 1) * points.size_bytes() + pairs * sizeof(Real),
                  pairs * ((iterations + 1) * per_membership + iterations * per_sum), type};
}

}  // namespace

void define(Problem& problem) {
  Parameters& parameters = problem.parameters;
  // Arrays show their stage by their names. One of another name holds points, as a CSV file does.
  if (problem.inputs.count("distance") == 0) parameters.suggest("stage", "cluster");
  const bool is_f32 = parameters.precision() == Type::f32;
  if (is_clustering(parameters)) {
    (is_f32 ? define_clustering<float> : define_clustering<double>)(problem);
  } else {
    (is_f32 ? define_membership<float> : define_membership<double>)(problem);
  }
}

}  // namespace parity::fcm
