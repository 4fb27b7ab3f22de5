// Memberships in wider arithmetic, as (1 / d) over the row's sum of 1 / d.
//
// No useful bound survives many iterations, so a clustering is audited instead: its centres must
// follow from its previous centres, and its memberships and objective from its centres.
#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "scenarios/fcm/quads.hpp"
#include "scenarios/input/numbers.hpp"

namespace parity::fcm {
namespace {

constexpr std::int64_t most_checked = 1 << 17;

/// One row's exact distances and memberships, and how far the kernels' may lie from them.
template <class Real>
class Row {
 public:
  using Wide = std::conditional_t<sizeof(Real) == 4, double, long double>;
  /// Covers any underflow, and direct's zero where its sum of ratios overflows.
  static constexpr Wide tiny = std::numeric_limits<Real>::min();

  Row(std::int64_t clusters, std::int64_t features)
      : d_(clusters),
        u_(clusters),
        features_(features),
        // A difference is rounded once and squared, then passes through the sum over features.
        distance_rounding_(rounding_bound(type_of<Real>(), features + 2.0L)),
        // A ratio, the sum over clusters, two for each rescaling of it, the reciprocal, a product,
        // and one to spare for the arithmetic here. Pulls take 2.6 for the ratio, and no rescaling.
        rounding_(rounding_bound(type_of<Real>(), clusters + clusters / 8.0L + 5)) {}

  void take(const Real* distances) {
    std::copy_n(distances, d_.size(), d_.begin());
    normalise(0);
  }

  void measure(const Real* point, const Real* centres) {
    Wide nearest_above_zero = std::numeric_limits<Wide>::max();
    for (Wide& distance : d_) {
      Wide sum = 0;
      for (std::int64_t f = 0; f < features_; ++f, ++centres) {
        const Wide difference = static_cast<Wide>(point[f]) - *centres;
        sum += difference * difference;
      }
      distance = sum;
      if (sum > 0) nearest_above_zero = std::min(nearest_above_zero, sum);
    }
    normalise(distance_rounding_ + underflow() / nearest_above_zero);
  }

  Wide distance(std::int64_t k) const { return d_[k]; }
  Wide distance_bound(std::int64_t k) const { return distance_rounding_ * d_[k] + underflow(); }
  Wide membership(std::int64_t k) const { return u_[k]; }
  Wide membership_bound(std::int64_t k) const { return relative_ * u_[k] + absolute_; }

 private:
  Wide underflow() const { return features_ * Wide{std::numeric_limits<Real>::denorm_min()}; }

  /// Distances off by a share e move a ratio of two by at most (1 + e) / (1 - e).
  void normalise(Wide distance_error) {
    const bool has_zero = std::find(d_.begin(), d_.end(), 0) != d_.end();
    Wide sum = 0;
    for (std::size_t k = 0; k < d_.size(); ++k) {
      u_[k] = has_zero ? (d_[k] == 0 ? 1 : 0) : 1 / d_[k];
      sum += u_[k];
    }
    const Wide scale = 1 / sum;
    for (Wide& u : u_) u *= scale;
    const bool lost = distance_error >= 0.5;
    relative_ =
        lost ? rounding_ : (1 + distance_error) / (1 - distance_error) * (1 + rounding_) - 1;
    absolute_ = lost ? 1 + rounding_ : tiny;
  }

  std::vector<Wide> d_;
  std::vector<Wide> u_;
  std::int64_t features_;
  Wide distance_rounding_;
  Wide rounding_;
  Wide relative_ = 0;
  Wide absolute_ = 0;
};

/// The memberships of a sample of whole rows, each of which `fill(row, index)` sets up.
template <class Real, class Fill>
std::vector<Expected> sampled_memberships(const Problem& problem, const Fill& fill) {
  const Shape& shape = problem.outputs.at("membership").shape;
  const std::int64_t clusters = shape[1];
  Row<Real> row(clusters, problem.parameters.integer("features"));
  std::vector<Expected> expected;
  const std::int64_t most_rows_checked = std::max<std::int64_t>(2, most_checked / clusters);
  for (const std::int64_t index : sample_indices(shape[0], most_rows_checked, problem.seed)) {
    fill(row, index);
    for (std::int64_t k = 0; k < clusters; ++k) {
      expected.push_back({index * clusters + k, row.membership(k), row.membership_bound(k)});
    }
  }
  return expected;
}

/// A sum over all rows, and the bound on the kernels' error in it.
template <class Wide>
struct Sum {
  Wide value = 0;
  Wide bound = 0;
};

/// The most additions that a term of a sum over rows passes through: a lane of a chunk, the chunk's
/// lanes, a lane of the last tree (the objective has the most parts), and that tree.
template <class Real>
long double additions(const Problem& problem) {
  const Plan<Real> plan = plan_of<Real>(problem);
  const long double in_lane = std::min<std::int64_t>(plan.rows, chunk_rows) / 16.0L + 1;
  const long double parts = std::max(plan.clusters, 16) * static_cast<long double>(plan.chunks);
  const long double in_blocks = in_lane + 32 + (parts / tree_lanes + 1) + 8;
  if (source_for<Real>(problem) != Source::quads) return in_blocks;
  const QuadShape<Real> shape(plan);
  const int in_quads = shape.chunk_rows / shape.lanes + shape.lanes +
                       divide_up(shape.chunks, move_lanes) + move_lanes;
  return std::max<long double>(in_blocks, in_quads);
}

/// Sums `count` quantities over all rows. For each row and cluster, `add` gets the sums, the row,
/// the point, the cluster, its weight u^2, and the error that the weight brings to a finished sum.
template <class Real, class Add>
auto sum_over_rows(const Problem& problem, const Array& centres, std::int64_t count,
                   const Add& add) {
  using Wide = typename Row<Real>::Wide;
  const Plan<Real> plan = plan_of<Real>(problem);
  const Real* points = problem.array("points").data<Real>();
  const Real* centre_values = centres.data<Real>();
  // A term's square and product, and its additions. Then this sum's own.
  const Wide rounding = rounding_bound(type_of<Real>(), 2 + additions<Real>(problem)) +
                        plan.rows * plan.clusters * std::numeric_limits<Wide>::epsilon();

  std::vector<Sum<Wide>> total(count);
#pragma omp parallel if (plan.rows > 16384)
  {
    std::vector<Sum<Wide>> sums(count);
    Row<Real> row(plan.clusters, plan.features);
#pragma omp for nowait
    for (std::int64_t index = 0; index < plan.rows; ++index) {
      const Real* point = &points[index * plan.features];
      row.measure(point, centre_values);
      for (int k = 0; k < plan.clusters; ++k) {
        const Wide weight = row.membership(k) * row.membership(k);
        const Wide highest = row.membership(k) + row.membership_bound(k);
        const Wide error = highest * highest * (1 + rounding) - weight + Row<Real>::tiny;
        add(sums.data(), row, point, k, weight, error);
      }
    }
#pragma omp critical
    for (std::int64_t i = 0; i < count; ++i) {
      total[i].value += sums[i].value;
      total[i].bound += sums[i].bound;
    }
  }
  return total;
}

template <class Real>
Expected objective_at(const Problem& problem, const Array& centres) {
  const auto total = sum_over_rows<Real>(
      problem, centres, 1,
      [](auto* sum, const Row<Real>& row, const Real* /*point*/, int k, auto weight, auto error) {
        sum->value += weight * row.distance(k);
        sum->bound +=
            error * row.distance(k) + (weight + error) * row.distance_bound(k) + Row<Real>::tiny;
      });
  return {0, total[0].value, total[0].bound};
}

/// One iteration from `centres`. A centre whose weight is lost in rounding is left out.
template <class Real>
std::vector<Expected> moved_from(const Problem& problem, const Array& centres) {
  const std::int64_t features = centres.extent(1);
  const auto total = sum_over_rows<Real>(
      problem, centres, centres.extent(0) * (features + 1),
      [=](auto* sums, const Row<Real>& /*row*/, const Real* point, int k, auto weight, auto error) {
        sums += k * (features + 1);
        for (std::int64_t f = 0; f <= features; ++f) {
          const Real x = f < features ? point[f] : 1;
          sums[f].value += weight * x;
          sums[f].bound += error * std::abs(x) + Row<Real>::tiny;
        }
      });

  std::vector<Expected> expected;
  for (std::int64_t k = 0; k < centres.extent(0); ++k) {
    const auto weight = total[k * (features + 1) + features];
    if (weight.value <= 2 * weight.bound) continue;
    for (std::int64_t f = 0; f < features; ++f) {
      const auto moment = total[k * (features + 1) + f];
      const long double centre = moment.value / weight.value;
      const long double quotient =
          (moment.bound + std::abs(centre) * weight.bound) / (weight.value - weight.bound);
      const long double division =
          rounding_bound(centres.type(), 1) * (std::abs(centre) + quotient);
      expected.push_back({k * features + f, centre, quotient + division + Row<Real>::tiny});
    }
  }
  return expected;
}

template <class Real>
Reference membership_reference(const Problem& problem) {
  const Array& d = problem.array("distance");
  return {{"membership", sampled_memberships<Real>(problem, [&](Row<Real>& row, auto index) {
             row.take(d.data<Real>() + index * d.extent(1));
           })}};
}

template <class Real>
Reference audit_clustering(const Problem& problem, const Arrays& outputs) {
  const Plan<Real> plan = plan_of<Real>(problem);
  const Real* points = problem.array("points").data<Real>();
  const Array& centres = outputs.at("centres");
  const Array& previous = outputs.at("previous_centres");

  Reference expected;
  expected["membership"] = sampled_memberships<Real>(problem, [&](Row<Real>& row, auto index) {
    row.measure(&points[index * plan.features], centres.data<Real>());
  });
  expected["objective"] = {objective_at<Real>(problem, centres)};
  expected["centres"] = plan.iterations == 0 || plan.rows == 0
                            ? expect_all(problem.array("start"))
                            : moved_from<Real>(problem, previous);
  if (outputs.at("iterations").value(0) <= 1) {
    expected["previous_centres"] = expect_all(problem.array("start"));
  }

  // Only centres that have settled may stop early.
  const bool settled = std::equal(
      centres.data<Real>(), centres.data<Real>() + centres.size(), previous.data<Real>(),
      [&](Real after, Real before) { return std::abs(after - before) <= plan.threshold; });
  const long double fewest = settled ? std::min(plan.iterations, 1) : plan.iterations;
  expected["iterations"] = {{0, (plan.iterations + fewest) / 2, (plan.iterations - fewest) / 2}};
  return expected;
}

}  // namespace

Reference reference(const Problem& problem) {
  if (is_clustering(problem.parameters)) return {};
  return problem.parameters.precision() == Type::f32 ? membership_reference<float>(problem)
                                                     : membership_reference<double>(problem);
}

Reference audit(const Problem& problem, const Arrays& outputs) {
  if (!is_clustering(problem.parameters)) return {};
  return problem.parameters.precision() == Type::f32 ? audit_clustering<float>(problem, outputs)
                                                     : audit_clustering<double>(problem, outputs);
}

}  // namespace parity::fcm
