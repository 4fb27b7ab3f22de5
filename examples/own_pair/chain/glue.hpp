#pragma once

#include <parity/workspace.hpp>

#include "chain.hpp"

inline parity::Launch prepare_chain(parity::Workspace& w) {
  Chain& chain = w.make<Chain>(w.size("n"));
  w.on_reset([&chain, start = w.host_input<Bead>("beads")] { chain.load(start); });
  w.on_collect([&chain, end = w.host_output<Bead>("beads")] { chain.store(end); });
  return [&chain] { chain.kick(); };
}
