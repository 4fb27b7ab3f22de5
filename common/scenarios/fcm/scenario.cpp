#include <algorithm>
#include <iomanip>
#include <sstream>

#include "scenarios/fcm/contract.hpp"
#include "scenarios/fcm/limits.hpp"
#include "scenarios/input/table.hpp"

namespace parity::fcm {
namespace {

Settings membership(int rows, int clusters, Settings more = {}) {
  more.insert({{"stage", "membership"}, {"rows", concat(rows)}, {"clusters", concat(clusters)}});
  return more;
}

Settings clustering(int rows, int features, int clusters, Settings more = {}) {
  more.insert({{"stage", "cluster"},
               {"rows", concat(rows)},
               {"features", concat(features)},
               {"clusters", concat(clusters)},
               {"iterations", "2"}});
  return more;
}

std::vector<Settings> edges() {
  const Settings f64 = {{"precision", "f64"}};
  const Settings zeros = {{"zeros", "0.2"}};
  // Direct's blocks have 16 rows and clusters. A tuned tile has 1,280 rows of 3 clusters, 128 of
  // 32 and 4 of 1,024, and holds no longer row. Clustering takes rows by 128 and by 2,048, clusters
  // by 4 and 16, and features by 4 and 8. From 17 to 1,024 clusters it takes 204 rows of 17, splits
  // a row's sum past 64, and adds chunks by 28. Past that it takes clusters by 128.
  return {membership(0, 3),
          membership(1, 1),
          membership(15, 2, zeros),
          membership(1279, 3),
          membership(1280, 3, zeros),
          membership(1281, 3, {{"exponents", "160"}}),
          membership(385, 8),
          membership(17, 15),
          membership(16, 17, zeros),
          membership(127, 32, {{"exponents", "160"}}),
          membership(129, 32),
          membership(65, 33),
          membership(33, 100, zeros),
          membership(5, 1023),
          membership(1, 1024),
          membership(5, 1025),
          membership(1, 1028),
          membership(641, 3, {{"precision", "f64"}, {"exponents", "1100"}}),
          membership(129, 16, f64),
          membership(3, 513, f64),
          membership(1, 1026, f64),
          clustering(0, 2, 2),
          clustering(1, 1, 1),
          clustering(3, 2, 5, {{"iterations", "0"}}),
          clustering(127, 4, 3, {{"iterations", "1"}}),
          clustering(128, 7, 15),
          clustering(129, 8, 16),
          clustering(129, 8, 16, {{"threads", "32"}}),
          clustering(2500, 8, 16, {{"threads", "32"}, {"iterations", "10"}, {"tolerance", "0"}}),
          clustering(130, 3, 17),
          clustering(131, 9, 5),
          clustering(140, 12, 18, {{"iterations", "1"}}),
          clustering(130, 2, 128, {{"iterations", "1"}}),
          clustering(513, 2, 145, {{"iterations", "1"}}),
          clustering(205, 8, 17),
          clustering(61, 5, 65),
          clustering(5, 2, 1024, {{"iterations", "1"}}),
          clustering(5, 2, 1025, {{"iterations", "1"}}),
          clustering(2900, 1, 18, {{"iterations", "1"}, {"precision", "f64"}}),
          clustering(2047, 1, 2),
          clustering(2048, 2, 4, f64),
          clustering(2049, 2, 3),
          clustering(8200, 1, 2),
          clustering(50, 2, 33, f64),
          clustering(40, 17, 2, f64),
          clustering(60, 2, 3, {{"spread", "0"}, {"iterations", "8"}}),
          clustering(90, 2, 2, {{"tolerance", "0.01"}, {"iterations", "12"}})};
}

std::vector<Case> cases() {
  const auto rows_of = [](const char* clusters) -> Settings {
    return {{"stage", "membership"}, {"clusters", clusters}, {"precision", "f32"}};
  };
  const Settings ten_iterations = {{"iterations", "10"}, {"tolerance", "0"}};
  return {{"membership-3", rows_of("3"), {{"rows", "32768"}}, {{"rows", "89478485"}}},
          {"membership-32", rows_of("32"), {{"rows", "4096"}}, {{"rows", "8388608"}}},
          {"cluster",
           {{"stage", "cluster"}},
           clustering(2500, 8, 16, ten_iterations),
           clustering(1 << 22, 8, 16, ten_iterations)}};
}

double footprint(const Parameters& parameters) {
  const auto clusters = static_cast<double>(parameters.integer("clusters"));
  const auto features = is_clustering(parameters) ? parameters.integer("features") : 0;
  // Distances are an input of one stage, and direct's working memory in the other.
  return (2 * clusters + features) * parameters.integer("rows") * size_of(parameters.precision());
}

/// How many rows belong most to each cluster, and the mean of the rows' sums of u^2.
template <class Real>
void describe_partition(const Array& membership, std::ostream& text) {
  constexpr std::int64_t most_listed = 32;
  const std::int64_t rows = membership.extent(0);
  const std::int64_t clusters = membership.extent(1);
  std::vector<std::int64_t> sizes(clusters);
  double squares = 0;
  const Real* u = membership.data<Real>();
  for (std::int64_t row = 0; row < rows; ++row, u += clusters) {
    ++sizes[std::max_element(u, u + clusters) - u];
    for (std::int64_t k = 0; k < clusters; ++k) squares += static_cast<double>(u[k]) * u[k];
  }
  text << rows << " rows in " << clusters << " clusters";
  if (clusters <= most_listed) text << " of sizes " << join(sizes);
  if (rows > 0) text << "; partition coefficient " << std::setprecision(7) << squares / rows;
  text << '\n';
}

std::string summarise(const Problem& problem, const Arrays& outputs) {
  constexpr std::int64_t most_coordinates = 128;
  const Array& membership = outputs.at("membership");
  const bool is_f32 = membership.type() == Type::f32;
  std::ostringstream text;
  (is_f32 ? describe_partition<float> : describe_partition<double>)(membership, text);
  if (!is_clustering(problem.parameters)) return text.str();

  text << "objective " << std::setprecision(is_f32 ? 7 : 12) << outputs.at("objective").value(0)
       << " after " << outputs.at("iterations").value(0) << " of at most "
       << problem.parameters.integer("iterations") << " iterations\n"
       << std::setprecision(7);
  const Array& centres = outputs.at("centres");
  if (centres.size() > most_coordinates) return text.str();
  const std::int64_t features = centres.extent(1);
  for (std::int64_t k = 0; k < centres.extent(0); ++k) {
    text << "centre " << k << ':';
    for (std::int64_t f = 0; f < features; ++f) text << ' ' << centres.value(k * features + f);
    text << '\n';
  }
  return text.str();
}

}  // namespace

Scenario scenario() {
  Scenario fcm;
  fcm.name = "fcm";
  fcm.summary = "fuzzy c-means: memberships from distances, and whole clustering";
  fcm.parameters = with_table_options(
      {Parameter::choice("stage", {"membership", "cluster"}, "a CSV file's default is cluster"),
       Parameter::integer("rows", "4096", 0, most_rows, "generated rows"),
       Parameter::integer("clusters", "3", 1, most_clusters, "columns of the memberships"),
       Parameter::integer("features", "8", 1, most_features, "coordinates of a generated point"),
       Parameter::integer("iterations", "300", 0, 100000, "the most that clustering runs"),
       Parameter::real("tolerance", "auto", 0, 1,
                       "stop once no centre moves by more than this share of the widest feature's "
                       "range; 1e-6 in f32 and 1e-9 in f64"),
       Parameter::precision(),
       Parameter::choice("threads", {"auto", "32", "128"},
                         "that share a chunk in tuned, for 16 clusters of 8 features in f32")
           .launch_shape(),
       Parameter::text(
           "columns", "",
           "of a CSV file: names, numbers and ranges such as 1-13, with commas between; "
           "by default all numeric ones"),
       Parameter::real("zeros", "0", 0, 1, "share of generated distances that are zero"),
       Parameter::integer("exponents", "0", 0, 1100,
                          "generated distances are scaled by 2^-exponents to 2^exponents"),
       Parameter::real("spread", "0.5", 0, 1000, "half the width of a generated cloud of points")});
  fcm.cases = cases();
  fcm.edges = edges();
  fcm.footprint = footprint;
  fcm.generate = generate;
  fcm.read = read;
  fcm.define = define;
  fcm.reference = reference;
  fcm.audit = audit;
  fcm.summarise = summarise;
  return fcm;
}

}  // namespace parity::fcm
