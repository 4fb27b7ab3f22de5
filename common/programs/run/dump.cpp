#include "programs/run/dump.hpp"

#include "parity/error.hpp"
#include "parity/npy.hpp"

namespace parity::programs {
namespace {

std::string file_word(std::string name) {
  std::replace_if(
      name.begin(), name.end(),
      [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
  return name.substr(0, 100);
}

/// A struct's fields follow one another as bytes.
Array whole_array(const Contents& contents) {
  trace::Form form = trace::infer_form({contents});
  if (columns_of(contents, form).size() != 1 || form.fields.size() > 1)
    form = trace::plain_form(Scalar::i8);
  const Column column = columns_of(contents, form).front();
  return Overlay::identity(column.size()).gather(0, column, common_type({column, column}));
}

}  // namespace

Onlooker dumper(const Whereabouts& where, const std::string& folder, int& files) {
  return [where, folder, &files](int side, Index process, Link& link, Plan& plan) {
    const Moment moment = link.pause().moment;
    if (process != where.process || link.step() != where.step[side] || moment > Moment::after_step)
      return;
    const auto write = [&](const std::string& what, const Array& array) {
      write_npy(concat(folder, '/', program_names[side], '-', what, ".npy"), array);
      ++files;
    };
    const auto contents = [&](Index allocation) {
      return link.contents({link.read(allocation), link.arrays()[allocation].bytes});
    };
    if (link.live().count(where.allocation[side]) > 0) {
      const Fit::Part& part = where.fit.parts.front();
      const Column column =
          columns_of(contents(where.allocation[side]), where.fit.forms[side])[part.column[side]];
      write(moment == Moment::before_step ? "before" : "after",
            part.overlay.gather(side, column, common_type({column, column})));
    }
    const std::vector<Index>& reach = link.kernels()[link.kernel()].reach;
    for (const Index allocation : moment == Moment::before_step ? link.live() : std::set<Index>()) {
      if (allocation == where.allocation[side] ||
          (!reach.empty() && std::count(reach.begin(), reach.end(), allocation) == 0))
        continue;
      write("input-" +
                file_word(
                    plan.arrays[side][plan.array_for(side, allocation, link.arrays()[allocation])]
                        .name),
            whole_array(contents(allocation)));
    }
  };
}

}  // namespace parity::programs
