#include "parity/error.hpp"
#include "parity/formats.hpp"
#include "report/files/csv.hpp"
#include "report/portability.hpp"
#include "report/text/words.hpp"

std::string parity::to_p3(const std::vector<Record>& records) {
  using namespace report;
  std::string text = "problem,application,platform,fom,date\n";
  for (const Timing& timing : timings_of(by_setup(records))) {
    text += concat(text_cell(timing.problem), ",", text_cell(timing.application), ",",
                   text_cell(timing.platform), ",", exact(timing.ms), ",", text_cell(timing.date),
                   "\n");
  }
  return text;
}
