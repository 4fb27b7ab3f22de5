// From the box that a user gives to the periodic orthogonal one that the kernels take.
#include <algorithm>

#include "scenarios/input/numbers.hpp"
#include "scenarios/input/text.hpp"
#include "scenarios/particles/host.hpp"
#include "scenarios/particles/images.hpp"

namespace parity::particles {
namespace {

/// `box` is for positions that come without one.
void take_box_parameter(Problem& problem) {
  const std::string& text = problem.parameters.text("box");
  if (text.empty()) return;
  const Type type = problem.parameters.precision();
  Array box = rounded_array(std::vector<double>(9), {3, 3}, type, "box");
  if (text != "open") {
    std::vector<double> sides;
    for (const std::string_view side : split(text, ", ")) {
      sides.push_back(parse_real(side).value_or(0));
    }
    if (sides.size() == 1) sides.assign(3, double{sides[0]});
    if (sides.size() != 3 || !(std::min({sides[0], sides[1], sides[2]}) > 0)) {
      refuse("box=", abridged(text),
             ": box must be one length, or three with commas between, or open");
    }
    box = rounded_array(sides, {3}, type, "box");
  }
  if (!problem.inputs.emplace("box", box).second) {
    refuse("box=", abridged(text), " was asked for, but these particles come with their own box");
  }
}

Lattice lattice_of(const Array& box) {
  Lattice lattice{};
  for (int i = 0; i < 9; ++i) lattice[i / 3][i % 3] = static_cast<double>(box.value(i));
  return lattice;
}

bool is_orthogonal(const Lattice& lattice) {
  for (int i = 0; i < 9; ++i) {
    const double entry = lattice[i / 3][i % 3];
    if (i / 3 == i % 3 ? entry <= 0 : entry != 0) return false;
  }
  return true;
}

void place_as_given(Problem& problem) {
  const Array& box = problem.array("box");
  for (int axis = 0; axis < 3; ++axis) {
    if (box.value(axis) < shortest_length) {
      refuse("box[", axis, "] is ", box.value(axis), "; the least is ", shortest_length);
    }
  }
  problem.derived["placed"] = problem.array("position");
  problem.derived["sides"] = box;
}

void place_among_images(Problem& problem, const Lattice& lattice) {
  if (within_cell(problem.parameters)) {
    refuse("range=cell needs an orthogonal box that is periodic on every axis; --set",
           " range=neighbours, or replace a file's box with --set box=LX,LY,LZ");
  }
  double narrowest = width_of(lattice, 0);
  for (int axis = 0; axis < 3; ++axis) {
    const double width = width_of(lattice, axis);
    if (!(width >= shortest_length)) {
      refuse("the box is flat: across edge ", axis + 1, " it is ", width,
             " wide, and the least is ", shortest_length);
    }
    narrowest = std::min(narrowest, width);
  }
  const Array& position = problem.array("position");
  const double cutoff = problem.parameters.real("cutoff");
  const Surrounded all =
      surround(position.converted(Type::f64, "position").to_vector<double>(), lattice, cutoff);
  const auto rows = static_cast<std::int64_t>(all.position.size() / 3);
  problem.derived["placed"] = rounded_array(all.position, {rows, 3}, position.type(), "position");
  problem.derived["sides"] = rounded_array(all.sides, {3}, position.type(), "position");

  const auto open = std::count(lattice.begin(), lattice.end(), Triple{});
  problem.notes.push_back(
      open == 3 ? "every axis is open"
                : concat(open == 0   ? "the box is tilted"
                         : open == 1 ? "one axis is open"
                                     : "two axes are open",
                         ", so the kernels also run on ", rows - position.extent(0), " images",
                         narrowest < 2 * cutoff ? "; it is under two cutoffs wide, and every image "
                                                  "within the cutoff is a partner"
                                                : ""));
}

}  // namespace

void place(Problem& problem) {
  take_box_parameter(problem);
  const Shape shape = problem.array("box").shape();
  if (shape != Shape{3} && shape != Shape{3, 3}) {
    refuse("box must hold 3 lengths or 3 x 3 edges, and has shape ", describe(shape));
  }
  const Array& box = problem.require_input("box", problem.parameters.precision(), shape.size());
  require_finite(box, "box");
  if (shape.size() == 2) {
    const Lattice lattice = lattice_of(box);
    if (!is_orthogonal(lattice)) return place_among_images(problem, lattice);
    problem.inputs["box"] =
        rounded_array({lattice[0][0], lattice[1][1], lattice[2][2]}, {3}, box.type(), "box");
  }
  place_as_given(problem);
}

}  // namespace parity::particles
