// The report's plots, each an <svg> element with a caption.
#pragma once

#include <string>
#include <vector>

#include "report/merge.hpp"

namespace parity::report {

/// A ratio this near to 1 is shown as level.
inline constexpr double level_margin = 0.03;
inline constexpr double page_width = 900;

struct Figure {
  std::string svg;  ///< empty if there was nothing to draw
  std::string caption;
};

/// Every ratio with its interval: a row per case, a panel per variant, a shape per setup.
Figure ratio_plot(const std::vector<Setup>& setups);
Figure roofline(const Record& record);
/// Time against each swept parameter that is a number. One sweep's setups are neighbours.
std::vector<Figure> sweep_plots(const std::vector<Setup>& setups);

}  // namespace parity::report
