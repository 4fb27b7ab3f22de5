#include "programs/lockstep/figures.hpp"

#include <utility>

#include "programs/lockstep/twin.hpp"

namespace parity::programs {
namespace {

std::vector<Figure> figures_in(const Contents& contents, const trace::Form& form) {
  std::vector<Figure> figures;
  for (const Column& column : columns_of(contents, form)) {
    for (std::int64_t index = 0; column.size() <= most_numbers && index < column.size(); ++index) {
      figures.push_back({column.value(index), column, index, {}, none});
    }
    for (const Fold how : all_folds) {
      if (column.size() > 1) figures.push_back({fold(column, how), column, 0, how, none});
    }
  }
  return figures;
}

}  // namespace

// One value says little of its type, so each place's first few are read together.
std::vector<Figure> FigureReader::read(const Contents& contents, Index kernel, Index array,
                                       const trace::Form* likely) {
  constexpr std::size_t most_samples = 4;
  Place& place = places_[{kernel, array, contents.bytes.size()}];
  last_ = &place;
  if (likely != nullptr) {
    place.form = *likely;
  } else if (place.samples.size() < most_samples &&
             (place.samples.empty() || place.samples.back() != contents.bytes)) {
    place.samples.emplace_back(contents.bytes);
    std::vector<Contents> samples;
    samples.reserve(place.samples.size());
    for (const std::string& bytes : place.samples)
      samples.push_back({bytes, contents.fill, contents.regions});
    place.form = trace::infer_form(samples);
  }
  std::vector<Figure> figures = figures_in(contents, place.form);
  for (std::size_t figure = 0; figure < figures.size(); ++figure) {
    if (figure == place.series.size()) {
      place.series.push_back(last_terms_.size());
      last_terms_.push_back(0);
    }
    figures[figure].series = place.series[figure];
  }
  return figures;
}

// One measure may be small by chance, so the one before it counts too. That may be of another
// quantity, though, where one kernel finishes all of a program's sums.
void FigureReader::add_terms(std::vector<Figure>& figures, const Contents& twin) {
  constexpr double beyond_chance = 1024;
  const std::vector<Figure> twins = figures_in(twin, last_->form);
  for (std::size_t place = 0; place < figures.size(); ++place) {
    Figure& figure = figures[place];
    const double moved =
        std::abs(twins[place].value - figure.value) / disturbance_of(figure.column.type());
    const double terms = moved < HUGE_VAL ? moved : 0;
    const double before = std::exchange(last_terms_[figure.series], terms);
    const double most = beyond_chance * std::max(terms, std::abs(figure.value));
    figure.terms = std::max(terms, most > 0 ? std::min(before, most) : before);
  }
}

void set_figure(const Figure& figure, double value, char* bytes) {
  const Column& column = figure.column;
  if (!figure.fold) return store(value, column.type(), bytes + column.offset_of(figure.index));
  for (std::int64_t index = 0; index < column.size(); ++index) {
    const double part = column.value(index);
    const bool is_beyond = figure.fold == Fold::least ? !(part >= value) : !(part <= value);
    if (figure.fold == Fold::sum && !column.is_unset(index)) {
      store(index == 0 ? value : 0, column.type(), bytes + column.offset_of(index));
    } else if (figure.fold != Fold::sum && (is_beyond || part == figure.value)) {
      store(value, column.type(), bytes + column.offset_of(index));
    }
  }
}

}  // namespace parity::programs
