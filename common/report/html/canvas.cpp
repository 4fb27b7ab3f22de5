#include "report/html/canvas.hpp"

#include <array>
#include <cmath>

#include "report/markup.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

constexpr double font_size = 12;
constexpr double least_tick_gap = 36;

/// From Okabe and Ito's palette for colour-blind readers.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#1a1a1a", "#e69f00"};
/// A circle, a square, a triangle, a diamond, a triangle on its tip, a cross and an hourglass.
constexpr std::array shapes{"M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0Z",
                            "M-3-3h6v6h-6Z",
                            "M0-4.6L4.2 2.8H-4.2Z",
                            "M0-4.5L4.5 0L0 4.5L-4.5 0Z",
                            "M0 4.6L4.2-2.8H-4.2Z",
                            "M-1.3-4h2.6v2.7h2.7v2.6h-2.7v2.7h-2.6v-2.7h-2.7v-2.6h2.7Z",
                            "M-3.5-3.5h7l-7 7h7Z"};

constexpr const char* svg_template =
    R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {{width}} {{height}}" )"
    R"(width="{{width}}" height="{{height}}" role="img" aria-label="{{description}}" )"
    R"(font-family="Helvetica, Arial, sans-serif" font-size="{{font_size}}">
<rect width="{{width}}" height="{{height}}" fill="#fff"/>
{{{body}}}</svg>
)";

constexpr const char* line_template =
    R"(<polyline points="{{points}}" fill="none" stroke="{{colour}}" stroke-width="{{width}}")"
    R"({{#dashes}} stroke-dasharray="{{dashes}}"{{/dashes}}{{#tooltip}} class="curve"{{/tooltip}}>)"
    R"({{#tooltip}}<title>{{tooltip}}</title>{{/tooltip}}</polyline>
)";

constexpr const char* rectangle_template =
    R"(<rect x="{{x}}" y="{{y}}" width="{{width}}" height="{{height}}" fill="{{colour}}")"
    R"({{#tooltip}} class="bar"{{/tooltip}}>{{#tooltip}}<title>{{tooltip}}</title>{{/tooltip}}</rect>
)";

constexpr const char* text_template =
    R"(<text x="{{x}}" y="{{y}}" text-anchor="{{anchor}}" fill="{{colour}}")"
    R"({{#bold}} font-weight="bold"{{/bold}}>{{words}}</text>
)";

constexpr const char* marker_template =
    R"svg(<path d="{{shape}}" transform="translate({{x}} {{y}}){{#hollow}} scale(1.7){{/hollow}}")svg"
    R"( fill="{{#hollow}}none{{/hollow}}{{^hollow}}{{colour}}{{/hollow}}" stroke="{{colour}}")"
    R"( stroke-width="0.7"{{#tooltip}} class="point"{{/tooltip}}>)"
    R"({{#tooltip}}<title>{{tooltip}}</title>{{/tooltip}}</path>
)";

/// Rounds away the error of a product such as 3 * 0.1.
double rounded(double value) {
  const double scale = std::pow(10.0, 5 - std::floor(std::log10(value)));
  return scale >= 1 ? std::round(value * scale) / scale : std::round(value);
}

}  // namespace

std::string Marker::colour() const { return colours[shape % colours.size()]; }

Marker marker_for(const std::vector<std::string>& variants, const std::string& variant,
                  const std::vector<std::string>& contestants, const std::string& contestant) {
  const auto place = [](const std::vector<std::string>& names, const std::string& name) {
    return static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
  };
  const std::size_t turn = place(contestants, contestant);
  return {place(variants, variant) + variants.size() * (turn == 0 ? 0 : turn - 1), turn == 0};
}

LogAxis::LogAxis(const std::vector<double>& values, double first_pixel, double last_pixel)
    : first_pixel_(first_pixel), last_pixel_(last_pixel) {
  bool first = true;
  for (double value : values) {
    if (!(value > 0)) continue;
    value = std::clamp(value, 1e-20, 1e20);
    least_ = first ? value : std::min(least_, value);
    most_ = first ? value : std::max(most_, value);
    first = false;
  }
  const double room = least_ == most_ ? 2 : std::pow(most_ / least_, 0.06) * 1.005;
  least_ /= room;
  most_ *= room;
}

double LogAxis::operator()(double value) const {
  const double shown = value > least_ ? std::min(value, most_) : least_;
  return first_pixel_ +
         (last_pixel_ - first_pixel_) * std::log(shown / least_) / std::log(most_ / least_);
}

std::vector<double> LogAxis::ticks() const {
  // Candidates, from the sparsest. The last that leaves room between its labels is taken.
  std::vector<std::vector<double>> candidates;
  const auto add_decades = [&](int stride, std::initializer_list<double> multiples) {
    std::vector<double>& values = candidates.emplace_back();
    for (int exponent = -24; exponent <= 24; exponent += stride) {
      for (const double multiple : multiples) values.push_back(multiple * std::pow(10.0, exponent));
    }
  };
  for (const int stride : {6, 3, 2, 1}) add_decades(stride, {1});
  add_decades(1, {1, 2, 5});
  add_decades(1, {1, 1.5, 2, 3, 5, 7});
  if (most_ < 3 * least_) {
    const double unit = std::pow(10.0, std::floor(std::log10(most_ - least_)));
    for (const double step : {5 * unit, 2 * unit, unit, unit / 2, unit / 5}) {
      std::vector<double>& values = candidates.emplace_back();
      const double first = std::ceil(least_ / step);
      for (int i = 0; (first + i) * step <= most_; ++i) values.push_back((first + i) * step);
    }
  }
  std::vector<double> best;
  for (const std::vector<double>& values : candidates) {
    std::vector<double> inside;
    bool fits = true;
    for (const double value : values) {
      if (value < least_ || value > most_) continue;
      fits = fits && (inside.empty() ||
                      std::abs((*this)(value) - (*this)(inside.back())) >= least_tick_gap);
      inside.push_back(rounded(value));
    }
    if (fits && inside.size() > best.size()) best = inside;
  }
  return best;
}

std::string tick_label(double value) {
  for (const auto& [unit, suffix] : {std::pair(1e12, "T"), {1e9, "G"}, {1e6, "M"}, {1e3, "k"}}) {
    if (value >= unit) return exact(rounded(value / unit)) + suffix;
  }
  return exact(value);
}

double Canvas::text_width(const std::string& text) {
  return 0.56 * font_size * static_cast<double>(width_of(text));
}

void Canvas::line(const std::vector<Point>& points, const Stroke& stroke,
                  const std::string& tooltip) {
  std::vector<std::string> pairs;
  pairs.reserve(points.size());
  for (const Point& point : points) pairs.push_back(fixed(point.x, 1) + "," + fixed(point.y, 1));
  body_ += fill(line_template, {{"points", join(pairs, " ")},
                                {"colour", stroke.colour},
                                {"width", stroke.width},
                                {"dashes", stroke.dashes},
                                {"tooltip", tooltip}});
}

void Canvas::rectangle(const Box& box, const std::string& colour, const std::string& tooltip) {
  body_ += fill(rectangle_template, {{"x", box.left},
                                     {"y", box.top},
                                     {"width", box.right - box.left},
                                     {"height", box.bottom - box.top},
                                     {"colour", colour},
                                     {"tooltip", tooltip}});
}

void Canvas::text(Point at, const std::string& words, const Font& font) {
  constexpr std::array anchors{"start", "middle", "end"};
  body_ += fill(text_template, {{"x", at.x},
                                {"y", at.y + 0.35 * font_size},
                                {"anchor", anchors.at(static_cast<std::size_t>(font.anchor))},
                                {"colour", font.colour},
                                {"bold", font.bold ? "yes" : ""},
                                {"words", words}});
}

void Canvas::marker(Point at, const Marker& style, const std::string& tooltip) {
  body_ += fill(marker_template, {{"shape", shapes[style.shape % shapes.size()]},
                                  {"x", at.x},
                                  {"y", at.y},
                                  {"hollow", style.hollow ? "yes" : ""},
                                  {"colour", style.colour()},
                                  {"tooltip", tooltip}});
}

void Canvas::x_ticks(const Box& box, const LogAxis& x) {
  for (const double tick : x.ticks()) {
    line({{x(tick), box.top}, {x(tick), box.bottom}}, {faint_ink});
    text({x(tick), box.bottom + 12}, tick_label(tick), {Anchor::middle, soft_ink});
  }
  line({{box.left, box.bottom}, {box.right, box.bottom}}, {soft_ink});
}

void Canvas::axes(const Box& box, const LogAxis& x, const std::string& x_title, const LogAxis& y,
                  const std::string& y_title) {
  for (const double tick : y.ticks()) {
    line({{box.left, y(tick)}, {box.right, y(tick)}}, {faint_ink});
    text({box.left - 6, y(tick)}, tick_label(tick), {Anchor::end, soft_ink});
  }
  x_ticks(box, x);
  line({{box.left, box.top}, {box.left, box.bottom}}, {soft_ink});
  text({(box.left + box.right) / 2, box.bottom + 30}, x_title, {Anchor::middle});
  text({4, box.top - 14}, y_title);
}

std::string Canvas::finish(double width, double height, const std::string& description) const {
  return fill(svg_template, {{"width", width},
                             {"height", height},
                             {"description", description},
                             {"font_size", font_size},
                             {"body", body_}});
}

}  // namespace parity::report
