#include "programs/trace/lifetimes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "parity/error.hpp"

namespace parity::trace {
namespace {

/// Values tell more than fingerprints do, unless they are blank.
void read_type(const Contents& contents, TracedArray& array) {
  const std::array<char, 2> blanks = {0, static_cast<char>(contents.fill)};
  if (contents.bytes.find_first_not_of(blanks.data(), 0, 2) == std::string_view::npos) return;
  array.form = infer_form({contents});
  if (array.form->fields.size() > 1) return;
  const Scalar type = array.form->fields[0].type;
  array.element = type == Scalar::f64   ? Element::f64
                  : type == Scalar::f32 ? Element::f32
                                        : Element::integer;
}

}  // namespace

// The lower half of a double is zero or noise, so it seldom looks like a float beside the upper.
void TypeVotes::add(const Fingerprint& print) {
  constexpr double most_weight = 1000;
  constexpr double noise_squares = 1e200;
  const double words = std::max({print.wide_count, print.integer_words, print.float_pairs});
  if (words == 0) return;
  const bool one_value = is_uniform(print.wide, print.wide_count);
  const double weight = one_value ? 1 : std::min(words, most_weight);
  all += weight;
  integer += weight * (print.wide.squares > noise_squares ? 1 : print.integer_words / words);
  // Read as a double, an address is a subnormal: itself times the least one.
  const double mean_word = print.wide.absolute / std::numeric_limits<double>::denorm_min() / words;
  const double mean_half = static_cast<double>(print.integers) / (2 * words);
  if (mean_word >= 0x1p45 && mean_word < 0x1p48 && mean_half > 0x1p18) address += weight;
  if (!one_value || is_uniform(print.narrow, print.narrow_count)) {
    f32 += weight * print.float_pairs / words;
  }
}

Element TypeVotes::winner() const {
  if (integer > 0.7 * all) return Element::integer;
  return f32 > 0.3 * (all - integer) ? Element::f32 : Element::f64;
}

State state_of(const Fingerprint& print, Element element) {
  State state{print.ordered, print.unordered, print.wide, print.wide_count, print.wide_nans};
  if (element == Element::f64) return state;
  state.count = print.narrow_count;
  state.nans = element == Element::f32 ? print.narrow_nans : 0;
  const auto total = static_cast<double>(print.integers);
  state.sums = element == Element::f32 ? print.narrow : Sums{total, total, total * total, {0, 0}};
  return state;
}

std::vector<TracedArray> gather_arrays(std::vector<Lifetime>& lifetimes,
                                       const std::vector<TracedKernel>& kernels) {
  using Role = std::tuple<std::string, std::uint32_t, std::uint64_t>;
  std::map<Role, std::multimap<std::uint32_t, std::uint32_t>> by_release;
  std::map<std::string, int> uses;
  std::vector<TracedArray> arrays;
  std::vector<TypeVotes> votes;
  std::vector<Contents> contents;
  std::uint32_t pool = 0;
  for (Lifetime& life : lifetimes) {
    if (life.how == Labelled::own) continue;
    const bool labelled = !life.label.empty() && life.how == Labelled::by_program;
    const bool by_kernel = life.first_writer != none && kernels[life.first_writer].is_launch();
    auto& vacant = by_release[{life.label, labelled ? none : life.first_writer,
                               labelled || by_kernel ? 0 : life.bytes}];
    if (!vacant.empty() && vacant.begin()->first <= life.born) {
      life.array = vacant.extract(vacant.begin()).mapped();
    } else {
      life.array = static_cast<std::uint32_t>(arrays.size());
      const int use = ++uses[life.label];
      arrays.emplace_back().name =
          labelled && use == 1 ? life.label
                               : concat(life.label.empty() ? "array" : life.label, '#', use);
      if (life.how == Labelled::piece)
        arrays.back().name = arrays[pool].name +
                             life.label.substr(std::min(life.label.rfind('+'), life.label.size()));
      arrays.back().callers = life.callers;
      arrays.back().labelled = labelled;
      arrays.back().is_piece = life.how == Labelled::piece;
      arrays.back().label = life.label;
      votes.emplace_back();
      contents.emplace_back();
    }
    vacant.emplace(life.released, life.array);
    TracedArray& array = arrays[life.array];
    if (life.how == Labelled::piece) {
      arrays[pool].is_piece = true;
    } else {
      pool = life.array;
    }
    array.addresses = life.addresses;
    array.bytes = life.bytes;
    array.released = life.released;
    if (life.last_download != none) array.last_download = life.last_download;
    TypeVotes& sum = votes[life.array];
    sum = {sum.all + life.votes.all, sum.f32 + life.votes.f32, sum.integer + life.votes.integer,
           sum.address + life.votes.address};
    array.holds_addresses = sum.address > 0.7 * sum.all;
    array.element = sum.winner();
    if (!life.contents.bytes.empty() && life.votes.all > 0) contents[life.array] = life.contents;
  }
  for (std::size_t array = 0; array < arrays.size(); ++array) {
    read_type(contents[array], arrays[array]);
  }
  return arrays;
}

}  // namespace parity::trace
