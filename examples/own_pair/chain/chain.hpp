// Your code again, this time a class that owns its memory: beads on a spring, with a ghost bead at
// each end. Three ports define this one class, as if each were a program of its own.
#pragma once

#include <memory>

struct Bead {
  float position;
  float velocity;
};

inline constexpr float stiffness = 0.25F;

class Chain {
 public:
  explicit Chain(int beads);
  ~Chain();
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;

  /// Both copy `beads + 2` of them, from or to the host.
  void load(const Bead* beads);
  void store(Bead* beads) const;
  /// Lets the springs change each velocity. It leaves the ghosts undefined.
  void kick();

 private:
  struct State;
  std::unique_ptr<State> state_;
};
