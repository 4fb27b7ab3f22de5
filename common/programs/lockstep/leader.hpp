// A's side of lockstep: A and its twin, run as far ahead of B as is needed to find B's place. An
// array is read only if B has not shown the same bits by the time that A goes on.
#pragma once

#include "programs/lockstep/door.hpp"
#include "programs/lockstep/figures.hpp"
#include "programs/lockstep/plan.hpp"
#include "programs/lockstep/twin.hpp"

namespace parity::programs {

struct Values {
  std::string bytes;
  trace::Form form;
  std::shared_ptr<const std::vector<Terms>> terms;  ///< by column; null without the twin
};

/// One of A's arrays, as an event left it.
struct Output {
  Index position;  ///< of its event
  Index allocation;
  Index array;  ///< in the plan
  std::uint64_t bytes;
  trace::Fingerprint print;
  bool carries_over = false;  ///< whether a new allocation got the values of an older one
  bool is_latest = true;
  bool is_taken = false;    ///< whether B has been held against it
  bool is_done = false;     ///< and has nothing more to do to it
  bool has_agreed = false;  ///< and had the same
  std::optional<Values> values = std::nullopt;
};
using OutputPointer = std::shared_ptr<Output>;

/// A step of A's, what its host wrote between two, or a handover.
struct Event {
  Index kernel = none;  ///< in the plan; for a handover, the one that computed it
  bool is_launch = false;
  Index step = 0;
  Index launch = 0;
  Index made_at = none;  ///< for a handover, the position of its kernel's event
  std::vector<OutputPointer> outputs;
  std::vector<Figure> figures;
  bool hands_field = false;  ///< an array that B has too, and so no sum in parts
  std::size_t handed_bytes = 0;
  trace::Form handed_form;
  /// B's kernels that have done its work, once for each launch, and the first of those launches.
  std::vector<Index> claimers;
  Index claiming_launch = 0;
};

/// Sees each pause of A, or of B.
using Onlooker = std::function<void(int side, Index process, Link& link, Plan& plan)>;

class Leader {
 public:
  struct Process {
    Door* door;
    std::unique_ptr<Link> link;  ///< may be null for the twin
  };
  struct Settings {
    double room_bytes;
    bool keeps_all;      ///< even what B has agreed with
    bool spares_tables;  ///< of the twin's: those that no kernel has written
    Onlooker onlooker;
    Index process = 0;
  };

  Leader(Process own, Process twin, Plan& plan, Settings settings);

  Index begin() const { return begin_; }
  Index end() const { return begin_ + events_.size(); }
  Event& operator[](Index position) { return events_[position - begin_]; }
  /// Runs A until it has an event at that position. False if it ends, or the room does, before.
  bool reach(Index position);
  /// One more event, whatever that pushes out. False if A has ended.
  bool advance();
  bool has_room() const;
  bool has_ended() const { return has_ended_; }
  /// Forgets the events before that position, but for each live array's output then.
  void drop_before(Index position);
  /// B has gone, so nothing more need be read.
  void stop_reading() { reads_ = false; }

  /// In order.
  const std::deque<OutputPointer>& outputs_of(Index array) { return outputs_[array]; }
  /// Null if they were not kept.
  const Values* values_of(Output& output);
  Contents contents(const Values& values) { return own_.link->contents(values.bytes); }
  /// Whether one of A's arrays has those values in any order, or several in a row have between
  /// them.
  bool has_values(const trace::Fingerprint& print) const;

  std::int64_t launches_of(Index kernel) { return launches_[kernel]; }
  bool has_lost_twin() const { return !twin_.link; }

 private:
  struct Allocation {
    OutputPointer latest;
    Index writer = none;  ///< the position of the last launch that wrote it
    Index kernel = none;
    std::optional<trace::Form> form;
    std::shared_ptr<const std::vector<Terms>> terms = nullptr;  ///< as last measured
    int readings = 0;
    double disturbed = -1;  ///< how far the twin's was when it was last made A's
  };

  void leave_pause();
  void await_twin();
  void add_events();
  void add_output(Event& event, Index allocation);
  void add_handover();
  bool twin_has(Index allocation) const;
  double drift_of(const Output& output) const;
  bool needs_disturbing(const Output& output);
  bool is_wanted(const Output& output);
  void read(Output& output, bool with_twin);
  void forget_values(Output& output);

  Process own_;
  Process twin_;
  Plan& plan_;
  Settings settings_;
  FigureReader figures_;
  bool has_ended_ = false;
  bool twin_is_ahead_ = false;
  bool reads_ = true;
  Index begin_ = 0;
  std::deque<Event> events_;
  std::map<Index, std::deque<OutputPointer>> outputs_;
  std::map<Index, Allocation> allocations_;  ///< and `none`, for a reduction's value
  std::vector<OutputPointer> unread_;        ///< of the present pause
  std::map<Index, std::int64_t> launches_;
  std::map<Both<Index>, int> tries_;  ///< by kernel and array, for those with no partner
  double bytes_behind_ = 0;           ///< of values that are no array's latest
  std::vector<std::string> spare_buffers_;
};

}  // namespace parity::programs
