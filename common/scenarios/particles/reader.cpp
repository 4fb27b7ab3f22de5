// Plain and extended XYZ, and the two layouts of NIST's sample configurations.
#include <algorithm>
#include <cmath>
#include <optional>

#include "scenarios/input/numbers.hpp"
#include "scenarios/input/text.hpp"
#include "scenarios/particles/host.hpp"
#include "scenarios/particles/images.hpp"

namespace parity::particles {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::string_view list_separators = " \t,[]";

struct Header {
  Lattice box{};
  std::int64_t x_column = 1;
};

/// The lines of a file that are not blank, and errors that name the current one.
class Lines {
 public:
  explicit Lines(const std::string& path) : file_(path) {}

  std::string_view next(const char* expected) {
    while (next_ < file_.lines().size()) {
      const std::string_view line = trim(file_.lines()[next_++]);
      if (!line.empty()) return line;
    }
    refuse(file_.path(), ": the file ends before ", expected);
  }
  /// The very next line, blank or not.
  std::string_view comment() { return next_ < file_.lines().size() ? file_.lines()[next_++] : ""; }
  void leave_out() { left_out_.push_back(next_ - 1); }
  std::string left_out() const { return file_.left_out(left_out_); }
  std::int64_t left() const {
    return std::count_if(file_.lines().begin() + static_cast<std::ptrdiff_t>(next_),
                         file_.lines().end(),
                         [](std::string_view line) { return !trim(line).empty(); });
  }
  std::string place() const { return file_.place(next_ - 1); }

  double number(std::string_view word) const {
    const std::optional<double> value = parse_real(word);
    if (!value || !std::isfinite(*value)) {
      refuse(place(), ": ", excerpt(word), " is not a finite number");
    }
    return *value;
  }
  std::vector<double> numbers(const Words& words) const {
    std::vector<double> values(words.size());
    std::transform(words.begin(), words.end(), values.begin(),
                   [&](std::string_view word) { return number(word); });
    return values;
  }

 private:
  TextFile file_;
  std::size_t next_ = 0;
  Indices left_out_;
};

/// The value of `key` in a line of key=value pairs, without its quotes or brackets.
std::optional<std::string_view> value_of(std::string_view line, std::string_view key) {
  while (!(line = trim(line)).empty()) {
    const std::string_view name = line.substr(0, line.find_first_of("= \t"));
    line = trim(line.substr(name.size()));
    if (line.empty() || line.front() != '=') continue;
    line = trim(line.substr(1));
    if (line.empty()) break;

    const std::size_t kind = std::string_view("\"'{[").find(line.front());
    const std::size_t from = kind == std::string_view::npos ? 0 : 1;
    std::size_t to = from == 0 ? line.find_first_of(" \t") : line.find("\"'}]"[kind], 1);
    if (line.substr(0, 2) == "[[") to = line.find("]]");
    while (kind == 0 && to < line.size() && line[to - 1] == '\\') to = line.find('"', to + 1);
    to = std::min(to, line.size());
    if (lower_case(name) == key) return line.substr(from, to - from);
    line.remove_prefix(std::min(to + 1, line.size()));
  }
  return std::nullopt;
}

/// From lx, ly and lz, then perhaps the tilts xy, xz and yz, as NIST and LAMMPS give a box.
Lattice box_of_sides(const Lines& lines, std::vector<double> v) {
  v.resize(6);
  const double least = std::min({v[0], v[1], v[2]});
  if (least <= 0) refuse(lines.place(), ": the box has a side of ", least);
  return {{{v[0], 0, 0}, {v[3], v[1], 0}, {v[4], v[5], v[2]}}};
}

/// Which axes are periodic, by one flag for all or one for each. Without `pbc`, all are.
std::vector<bool> periodic_axes(const Lines& lines, std::string_view line) {
  std::vector<bool> periodic;
  for (const std::string_view flag : split(value_of(line, "pbc").value_or(""), list_separators)) {
    const std::string word = lower_case(flag);
    periodic.push_back(word == "t" || word == "true" || word == "1");
    if (!periodic.back() && word != "f" && word != "false" && word != "0") {
      refuse(lines.place(), ": pbc has ", excerpt(flag), ", which is neither T nor F");
    }
  }
  if (periodic.size() < 2) periodic.assign(3, periodic.empty() || periodic[0]);
  if (periodic.size() != 3) refuse(lines.place(), ": pbc needs 3 flags, and has ", periodic.size());
  return periodic;
}

/// Where the positions start, from a list such as "species:S:1:pos:R:3".
std::int64_t position_column(const Lines& lines, std::string_view properties) {
  constexpr std::int64_t widest = 1 << 20;
  const Words fields = split(properties, ":");
  std::int64_t column = 0;
  for (std::size_t field = 0; field + 2 < fields.size(); field += 3) {
    const std::int64_t width = parse_integer(fields[field + 2]).value_or(0);
    if (width < 1 || width > widest) break;
    if (lower_case(fields[field]) == "pos" && width == 3) return column;
    column += width;
  }
  refuse(lines.place(), ": Properties=", excerpt(properties), " does not lead to pos:R:3");
}

Header header_without_box(const Lines& lines, std::string_view line) {
  const std::optional<std::string_view> properties = value_of(line, "properties");
  return {{}, properties ? position_column(lines, *properties) : 1};
}

Header extended_header(const Lines& lines, std::string_view line, std::string_view lattice) {
  const std::vector<double> v = lines.numbers(split(lattice, list_separators));
  if (v.size() != 9) refuse(lines.place(), ": Lattice needs 9 numbers, and has ", v.size());
  const std::vector<bool> periodic = periodic_axes(lines, line);
  Header header = header_without_box(lines, line);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (!periodic[axis]) continue;
    header.box[axis] = {v[3 * axis], v[3 * axis + 1], v[3 * axis + 2]};
    if (header.box[axis] == Triple{}) {
      refuse(lines.place(), ": the box has a side of 0; if that axis is open, give it F in pbc");
    }
  }
  return header;
}

/// The second line of an XYZ file: key=value pairs, or NIST's "id lx ly lz [xy xz yz]".
Header xyz_header(Lines& lines, std::int64_t n, bool box_is_given) {
  std::string_view line = lines.comment();
  if (box_is_given) {
    lines.leave_out();
    return header_without_box(lines, line);
  }
  const bool blank = trim(line).empty();
  if (blank) line = lines.next("the box");
  if (const auto lattice = value_of(line, "lattice")) return extended_header(lines, line, *lattice);
  if (periodic_axes(lines, line) == std::vector<bool>(3, false))
    return header_without_box(lines, line);
  const Words words = split(line);
  // Under a blank comment, such a line may be a particle that is named by its atomic number.
  if ((blank && lines.left() < n) || (words.size() != 4 && words.size() != 7) ||
      !parse_integer(words[0]) || !parse_real(words[1])) {
    refuse(lines.place(),
           ": no periodic box; expected Lattice=\"lx 0 0 0 ly 0 0 0 lz\", or give one with --set "
           "box=SIDE, box=LX,LY,LZ or box=open");
  }
  return {box_of_sides(lines, lines.numbers({words.begin() + 1, words.end()}))};
}

std::string_view first_line_after_title(Lines& lines) {
  while (true) {
    const std::string_view line =
        lines.next("any line that gives the box or the number of particles");
    const Words words = split(line);
    if (!words.empty() && parse_real(words.front())) return line;
    lines.leave_out();
  }
}

std::int64_t particle_count(const Lines& lines, std::string_view line) {
  const std::int64_t count = parse_integer(line).value_or(-1);
  if (count < 0) refuse(lines.place(), ": ", excerpt(line), " is not a number of particles");
  return count;
}

}  // namespace

void read(Problem& problem, const std::vector<std::string>& paths) {
  const std::string& path = only_path(paths, "particles");
  Lines lines(path);
  const std::string_view first = first_line_after_title(lines);
  const bool box_first = split(first).size() == 3;
  const bool box_is_given = !problem.parameters.text("box").empty();
  Header header;
  if (box_first && box_is_given) lines.leave_out();
  if (box_first) header.box = box_of_sides(lines, lines.numbers(split(first)));
  const std::int64_t n =
      particle_count(lines, box_first ? lines.next("the number of particles") : first);
  const std::string count_place = lines.place();
  if (!box_first) header = xyz_header(lines, n, box_is_given);

  const std::int64_t left = lines.left();
  if (n > left || (box_first && n < left)) {
    refuse(count_place, ": ", n, " particles are announced, but ", left, " lines follow");
  }
  std::vector<double> position(3 * n);
  for (std::int64_t i = 0; i < n; ++i) {
    const Words words = split(lines.next("the last particle"));
    if (static_cast<std::int64_t>(words.size()) < header.x_column + 3) {
      refuse(lines.place(), ": a particle needs ", header.x_column + 3, " columns, and this has ",
             words.size());
    }
    for (int axis = 0; axis < 3; ++axis) {
      position[3 * i + axis] = lines.number(words[header.x_column + axis]);
    }
  }
  if (n < left && !parse_integer(lines.next("the next frame"))) {
    refuse(lines.place(), ": this line follows the ", n,
           " particles announced, but opens no frame");
  }

  const Type type = problem.parameters.precision();
  problem.inputs["position"] = rounded_array(position, {n, 3}, type, path);
  std::vector<double> edges;
  for (const Triple& edge : header.box) edges.insert(edges.end(), edge.begin(), edge.end());
  if (!box_is_given) problem.inputs["box"] = rounded_array(edges, {3, 3}, type, path);
  problem.notes.push_back(concat(path, ": read ", n, " particles from columns ",
                                 header.x_column + 1, " to ", header.x_column + 3,
                                 n < left ? " of the first frame" : "", lines.left_out()));
}

}  // namespace parity::particles
