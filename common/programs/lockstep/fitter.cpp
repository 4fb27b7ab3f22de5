#include "programs/lockstep/fitter.hpp"

#include "core/model/add_once.hpp"

namespace parity::programs {
namespace {

Fit from_the_start(const Both<trace::Form>& forms, const Both<Contents>& contents) {
  const Both<std::vector<Column>> columns = {columns_of(contents[0], forms[0]),
                                             columns_of(contents[1], forms[1])};
  Fit fit{forms, {}};
  for (std::size_t column = 0; column < std::min(columns[0].size(), columns[1].size()); ++column) {
    fit.parts.push_back(
        {{column, column},
         Overlay::identity(std::min(columns[0][column].size(), columns[1][column].size()))});
  }
  return fit;
}

Fit search(const Both<trace::Form>& forms, const Both<Contents>& contents) {
  const Both<std::vector<Column>> columns = {columns_of(contents[0], forms[0]),
                                             columns_of(contents[1], forms[1])};
  Fit fit{forms, {}};
  for (std::size_t a = 0; a < columns[0].size(); ++a) {
    for (std::size_t b = 0; b < columns[1].size(); ++b) {
      if ((forms[0] == forms[1] && a != b) ||
          trace::is_real(columns[0][a].type()) != trace::is_real(columns[1][b].type()))
        continue;
      const std::optional<Overlay> overlay = find_overlay({columns[0][a], columns[1][b]});
      if (!overlay) continue;
      fit.parts.push_back({{a, b}, *overlay});
      break;
    }
  }
  return fit;
}

/// Two ints look like one long integer where the second is 0 or -1.
trace::Form narrowest(const trace::Form& form) {
  return form == trace::plain_form(Scalar::i64) ? trace::plain_form(Scalar::i32) : form;
}

bool is_varied(const Contents& contents) {
  const std::string_view bytes = contents.bytes;
  return bytes.size() > 8 && bytes.substr(8) != bytes.substr(0, bytes.size() - 8);
}

/// The share of the telling elements that are far off.
double faults(const Meeting& meeting) {
  const auto telling = static_cast<double>(meeting.gap.compared - meeting.gap.blank);
  return meeting.gap.compared == 0
             ? 1
             : static_cast<double>(meeting.far_off.size()) / std::max(telling, 1.0);
}

bool is_shifted_from(const Fit& usual, const Fit& fit) {
  if (!(usual.forms == fit.forms) || usual.parts.size() != 1 || fit.parts.size() != 1) return false;
  std::set<std::int64_t> shifts;
  fit.parts[0].overlay.for_each_row([&](const Row& row) {
    for (const std::int64_t place : {row.length / 3, 2 * row.length / 3}) {
      if (const auto opposite = usual.parts[0].overlay.opposite(0, row.at(place)[0]))
        shifts.insert(row.at(place)[1] - *opposite);
    }
    return shifts.size() < 2;
  });
  return shifts.size() == 1 && *shifts.begin() != 0;
}

bool is_shift(const Fit& fit, const Both<Contents>& contents, std::vector<Fit> usual) {
  if (contents[0].bytes.size() == contents[1].bytes.size())
    usual.push_back(from_the_start(fit.forms, contents));
  return std::any_of(usual.begin(), usual.end(),
                     [&](const Fit& one) { return is_shifted_from(one, fit); });
}

}  // namespace

bool Meeting::is_in_place() const {
  return std::all_of(fit.parts.begin(), fit.parts.end(), [](const Fit::Part& part) {
    return part.overlay == Overlay::identity(part.overlay.size());
  });
}

std::size_t Meeting::worst() const {
  const auto is_closer = [](const Snap& a, const Snap& b) {
    return std::pair(a.gap().distance, a.gap().near_distance) <
           std::pair(b.gap().distance, b.gap().near_distance);
  };
  return std::max_element(snaps.begin(), snaps.end(), is_closer) - snaps.begin();
}

// B's values, which may be wrong, have a say in its type only if A's type does not serve.
std::vector<Both<trace::Form>> Fitter::readings(const Both<Index>& arrays, const Values& values,
                                                const Both<Contents>& contents, bool all) const {
  std::vector<Both<trace::Form>> forms;
  const std::optional<trace::Form>& planned = plan_.arrays[1][arrays[1]].form;
  const std::size_t bytes = contents[1].bytes.size();
  if (planned && bytes != contents[0].bytes.size() && bytes % planned->stride == 0)
    forms.push_back({values.form, *planned});
  if (bytes % values.form.stride == 0) add_once(forms, {values.form, values.form});
  if (all || forms.empty()) {
    const trace::Form own = trace::infer_form({contents[0]});
    add_once(forms,
             {own, bytes == contents[0].bytes.size() ? own : trace::infer_form({contents[1]})});
    if (!(narrowest(own) == own)) add_once(forms, {narrowest(own), narrowest(own)});
  }
  return forms;
}

Meeting Fitter::meet(const Both<Index>& arrays, const Values& values,
                     const Both<Contents>& contents, const FarOff& before, bool was_snapped_early,
                     bool undoes_shifts) {
  const auto try_fit = [&](const Fit& fit) {
    const Both<std::vector<Column>> columns = {columns_of(contents[0], fit.forms[0]),
                                               columns_of(contents[1], fit.forms[1])};
    Meeting meeting{fit, {}, {}, {}};
    for (const auto& [column, overlay] : fit.parts) {
      const Making making{
          fit.forms[0] == values.form && values.terms ? &(*values.terms)[column[0]] : nullptr,
          plan_.terms / std::max<double>(columns[0][column[0]].size(), 1),
          plan_.arrays[0][arrays[0]].peak, plan_.mixes_precisions, was_snapped_early};
      meeting.gap.add(
          meeting.snaps
              .emplace_back(Laid{{columns[0][column[0]], columns[1][column[1]]}, overlay}, making,
                            before, meeting.far_off)
              .gap());
    }
    if (meeting.agrees() && meeting.far_off.size() == before.size()) {
      meeting.far_off = before;
    } else if (fit.parts.size() > 1) {
      std::sort(meeting.far_off.begin(), meeting.far_off.end());
    }
    return meeting;
  };
  const Sizes sizes = {contents[0].bytes.size(), contents[1].bytes.size()};
  OfPair& pair = pairs_[{arrays, sizes}];
  OfSizes& shared = sizes_[sizes];
  if (!pair.fit)
    pair.fit = from_the_start(readings(arrays, values, contents, false).front(), contents);
  Meeting best = try_fit(*pair.fit);
  std::vector<Fit> tried = {best.fit};
  const auto is_known = [&](const Fit& fit) {
    return std::count(shared.fits.begin(), shared.fits.end(), fit) > 0;
  };
  constexpr double much_closer = 1.0 / 64;
  bool is_by_far_closest = false;
  const auto consider = [&](const Fit& fit) {
    if (best.agrees() || fit.parts.empty() || std::count(tried.begin(), tried.end(), fit) > 0)
      return;
    tried.push_back(fit);
    if (!is_known(fit) && is_shift(fit, contents, shared.fits)) {
      has_met_shift_ = true;
      if (undoes_shifts) return;
    }
    Meeting other = try_fit(fit);
    // Where no fit helps, one that has served other arrays is the likeliest.
    const bool is_likelier = is_known(fit) && !is_known(best.fit) &&
                             faults(other) < 1.1 * faults(best) &&
                             other.gap.distance <= 2 * best.gap.distance;
    // A small mistake in every element leaves only the distance to tell the layout by.
    const bool is_closer = other.gap.distance < much_closer * best.gap.distance &&
                           2 * other.gap.compared > best.gap.compared;
    if (other.far_off.empty() ||
        (!pair.is_proven && (best.gap.compared == 0 || 2 * faults(other) < faults(best) ||
                             is_likelier || is_closer))) {
      best = std::move(other);
      is_by_far_closest = is_closer;
    }
  };
  if (!best.agrees() && !pair.fit->parts.empty()) ++pair.failures;
  for (const Fit& fit : shared.fits) {
    if (fit.forms[0] == values.form || fit.forms[0] == narrowest(values.form)) consider(fit);
  }
  // Searching is slow, and in vain once a mistake has spread.
  constexpr int searches_for_each = 3;
  if (!best.agrees() && is_varied(contents[0])) {
    ++shared.failures;
    if ((shared.failures & (shared.failures - 1)) == 0 ||
        (!pair.is_proven && pair.failures <= (shared.fits.empty() ? searches_for_each : 1))) {
      for (const Both<trace::Form>& forms : readings(arrays, values, contents, true)) {
        consider(from_the_start(forms, contents));
        if (!best.agrees()) consider(search(forms, contents));
      }
    }
  }
  pair.fit = best.fit;
  if ((is_by_far_closest || faults(best) < 0.5) && is_varied(contents[0])) {
    if (best.agrees()) pair.is_proven = true;
    add_once(shared.fits, best.fit);
  }
  best.is_proven = is_known(best.fit);
  return best;
}

}  // namespace parity::programs
