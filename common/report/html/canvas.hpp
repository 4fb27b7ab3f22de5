// Just enough drawing for the report's plots. Shapes, fills and dashes carry every distinction,
// and colour only repeats them.
#pragma once

#include <string>
#include <vector>

namespace parity::report {

struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;
};

inline constexpr const char* ink = "#1a1a1a";
inline constexpr const char* soft_ink = "#595959";
inline constexpr const char* faint_ink = "#dedede";

struct Stroke {
  std::string colour = ink;
  double width = 1;
  // NOLINTNEXTLINE(readability-redundant-member-init): lets callers leave it out.
  std::string dashes = {};
};

struct Marker {
  std::size_t shape = 0;  ///< also chooses the colour
  bool hollow = false;    ///< a hollow marker is larger, so that a filled one shows inside it

  std::string colour() const;
};

/// A shape for each of `variants`. The first of `contestants`, the baseline, is hollow, and the
/// second fills the same shape. Each further one has shapes of its own.
Marker marker_for(const std::vector<std::string>& variants, const std::string& variant,
                  const std::vector<std::string>& contestants, const std::string& contestant);

enum class Anchor { start, middle, end };

struct Font {
  Anchor anchor = Anchor::start;
  std::string colour = ink;
  bool bold = false;
};

/// A logarithmic scale from values to pixels.
class LogAxis {
 public:
  /// Covers the finite, positive `values`, with some room at either end.
  LogAxis(const std::vector<double>& values, double first_pixel, double last_pixel);

  /// Values beyond the ends are drawn at the ends.
  double operator()(double value) const;
  double least() const { return least_; }
  double most() const { return most_; }
  /// Round values, far enough apart for their labels.
  std::vector<double> ticks() const;

 private:
  double least_ = 1;
  double most_ = 1;
  double first_pixel_;
  double last_pixel_;
};

/// Such as "0.5", "20k" or "1M".
std::string tick_label(double value);

class Canvas {
 public:
  /// About how many pixels `text` takes.
  static double text_width(const std::string& text);

  /// A line or a rectangle with a `tooltip` stands for data.
  void line(const std::vector<Point>& points, const Stroke& stroke,
            const std::string& tooltip = {});
  void rectangle(const Box& box, const std::string& colour, const std::string& tooltip = {});
  /// `at` is level with the middle of the letters.
  void text(Point at, const std::string& words, const Font& font = {});
  /// A marker with a `tooltip` stands for data, and one without is part of a key.
  void marker(Point at, const Marker& style, const std::string& tooltip = {});
  /// The grid, the tick labels and both titles of a plot that fills `box`.
  void axes(const Box& box, const LogAxis& x, const std::string& x_title, const LogAxis& y,
            const std::string& y_title);
  /// Grid lines and tick labels for `x` alone.
  void x_ticks(const Box& box, const LogAxis& x);

  /// An <svg> element on a white ground, so that it also reads on a dark page.
  std::string finish(double width, double height, const std::string& description) const;

 private:
  std::string body_;
};

}  // namespace parity::report
