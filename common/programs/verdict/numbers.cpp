#include "programs/verdict/numbers.hpp"

#include <map>
#include <tuple>

namespace parity::programs {
namespace {

/// A kernel, an array, an offset and a size.
using Place = std::tuple<Index, Index, std::uint64_t, std::uint64_t>;

std::vector<Handover> handovers_in(const Trace& trace, const History& history) {
  std::vector<Handover> all;
  std::set<std::tuple<Index, std::uint64_t, std::uint64_t>> seen;
  for (const Kept& kept : trace.kept) {
    if (!kept.is_handover() || kept.steps == 0) continue;
    if (kept.array == none) {
      Index step = kept.steps - 1;
      while (step > 0 && !trace.kernel_of(step).is_launch()) --step;
      all.push_back({&kept, none, none, step, 0, 0});
      continue;
    }
    if (!history.is_computed(kept.write)) continue;
    // On a host, an upload from a mirror is a copy onto itself too.
    const bool is_upload =
        !trace.on_gpu() &&
        trace.kernel_of(trace.writes[kept.write].step).action == trace::Action::host_code;
    // A kernel that computes a number again may leave it as it was.
    const bool is_new = seen.emplace(kept.write, kept.offset, kept.bytes).second ||
                        (kept.bytes <= 8 * most_numbers && trace.on_gpu());
    if (is_new && !is_upload)
      all.push_back({&kept, kept.write, kept.array, history.author_of(kept.write), 0, 0});
  }
  for (Index write = 0; write < trace.writes.size(); ++write) {
    const trace::Write& made = trace.writes[write];
    if (trace.arrays[made.array].bytes <= 8 && history.is_on_host(made.array) &&
        trace.kernel_of(made.step).reduces && !history.is_handed_over(write)) {
      all.push_back({nullptr, write, made.array, made.step, 0, 0});
    }
  }
  const auto moment = [](const Handover& one) {
    return one.kept != nullptr ? one.kept->steps : one.step + 1;
  };
  std::stable_sort(all.begin(), all.end(),
                   [&](const Handover& a, const Handover& b) { return moment(a) < moment(b); });
  return all;
}

Place place_of(const Trace& trace, const Handover& handover) {
  const Kept* kept = handover.kept;
  return {trace.steps[handover.step].kernel, handover.array, kept != nullptr ? kept->offset : 0,
          kept != nullptr ? kept->bytes : 0};
}

/// One value says little of its type, so each place's values are read together.
std::map<Place, trace::Form> forms_of(const Trace& trace, const std::vector<Handover>& all) {
  constexpr std::size_t most_samples = 16;
  std::map<Place, std::vector<Contents>> samples;
  for (const Handover& handover : all) {
    if (handover.kept == nullptr || handover.kept->place == 0) continue;
    std::vector<Contents>& some = samples[place_of(trace, handover)];
    const Contents contents = trace.contents(*handover.kept);
    if (some.size() < most_samples && (some.empty() || some.back().bytes != contents.bytes)) {
      some.push_back(contents);
    }
  }
  std::map<Place, trace::Form> forms;
  for (const auto& [place, some] : samples) forms[place] = trace::infer_form(some);
  return forms;
}

void note_padding(const Trace& trace, const Handover& handover, std::vector<Number>& numbers) {
  if (handover.end_number < handover.first_number + 2 ||
      !may_end_in_padding(trace, *handover.kept) ||
      numbers[handover.first_number].type != Scalar::f64)
    return;
  Number& last = numbers[handover.end_number - 1];
  if (last.type == Scalar::i64) {
    const std::string_view bytes = trace.contents(*handover.kept).bytes;
    std::memcpy(&last.without_padding.emplace(), &bytes[bytes.size() - 8], sizeof(std::int32_t));
  } else {
    last.may_be_padding = numbers[handover.end_number - 2].type == Scalar::i32;
  }
}

}  // namespace

bool may_end_in_padding(const Trace& trace, const Kept& kept) {
  return trace.on_gpu() && kept.array == none && kept.bytes >= 16 && kept.bytes % 8 == 0;
}

Sameness compare_integers(const Number& a, const Number& b) {
  if (a.value == b.value &&
      (!a.without_padding || !b.without_padding || a.without_padding == b.without_padding))
    return Sameness::same;
  if (trace::is_real(a.type) || trace::is_real(b.type)) return Sameness::other;
  const auto lower = [](const Number& one) {
    return one.without_padding ? *one.without_padding : one.value;
  };
  if (lower(a) != lower(b)) return Sameness::other;
  return a.value == lower(a) && a.value >= 0 ? Sameness::same : Sameness::perhaps;
}

Handovers list_handovers(const Trace& trace, const History& history) {
  Handovers list{handovers_in(trace, history), {}, {}};
  const std::map<Place, trace::Form> forms = forms_of(trace, list.all);
  std::map<std::pair<Place, Index>, Index> series;
  for (Index number = 0; number < list.all.size(); ++number) {
    Handover& handover = list.all[number];
    const Place place = place_of(trace, handover);
    handover.first_number = list.numbers.size();
    const auto add = [&](double value, Scalar type, std::optional<Fold> how) {
      const Index position = list.numbers.size() - handover.first_number;
      const Index own = series.try_emplace({place, position}, series.size()).first->second;
      list.scales.resize(series.size());
      if (std::abs(value) < 1e20) list.scales[own] = std::max(list.scales[own], std::abs(value));
      list.numbers.push_back({value, type, number, own, how});
    };
    if (handover.kept == nullptr) {
      const Element element = trace.arrays[handover.array].element;
      add(trace.writes[handover.write].state.sums.plain,
          element == Element::f64   ? Scalar::f64
          : element == Element::f32 ? Scalar::f32
                                    : Scalar::i64,
          {});
    } else if (handover.kept->place != 0) {
      for (const Column& column : columns_of(trace.contents(*handover.kept), forms.at(place))) {
        for (std::int64_t index = 0; column.size() <= most_numbers && index < column.size();
             ++index) {
          add(column.value(index), column.type(), {});
        }
        if (column.size() == 1 || handover.array == none) continue;
        for (const Fold how : all_folds) add(fold(column, how), column.type(), how);
      }
    }
    handover.end_number = list.numbers.size();
    note_padding(trace, handover, list.numbers);
  }
  return list;
}

}  // namespace parity::programs
