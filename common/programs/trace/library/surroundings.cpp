#include "programs/trace/library/surroundings.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "programs/trace/library/own_heap.hpp"
#include "programs/trace/library/sweep.hpp"

namespace parity::trace {
namespace {

constexpr std::size_t piece_words = 32;
constexpr std::size_t dead_stack_bytes = 1 << 20;  ///< below the frames, where old pointers lead
constexpr std::size_t most_pieces = 512;

/// The heap of a program that is not position-independent lies among small numbers.
bool may_be_address(std::uint64_t word) {
  static const auto heap = reinterpret_cast<std::uintptr_t>(sbrk(0));
  const bool is_high = word >> 44 != 0 && word >> 48 == 0;
  const bool is_low = heap >> 32 == 0 && word >> 22 != 0 && word >> 32 == 0;
  return word % 4 == 0 && (is_high || is_low) && !is_in_own_heap(word);
}

bool is_high_address(std::uint64_t word) { return word >> 44 != 0 && word >> 48 == 0; }

/// Two counters side by side can look like an address, but lead nowhere.
bool leads_somewhere(std::uint64_t word) {
  char byte = 0;
  return is_high_address(word) && read_safely(word, &byte, 1) == 1;
}

std::vector<std::uint64_t> words_from(std::uintptr_t address, std::size_t most) {
  std::vector<std::uint64_t> words(most);
  words.resize(read_safely(address, words.data(), 8 * most) / 8);
  return words;
}

/// As a kernel's label is, which Kokkos copies as it launches, and what a kernel prints.
bool is_text(const std::vector<std::uint64_t>& words) {
  const auto* start = reinterpret_cast<const unsigned char*>(words.data() + 2);
  return std::all_of(start, start + 32, [](unsigned char byte) {
    return byte == '\n' || (byte >= ' ' && byte <= '~');
  });
}

/// A double of a size that programs compute, or one that stands for "none".
bool is_likely_double(std::uint64_t word) {
  const std::uint64_t exponent = word >> 52 & 0x7ff;
  return (exponent > 1023 - 400 && exponent < 1023 + 400) || exponent >= 0x7fe ||
         word << 1 == 1ULL << 53;
}

/// How many bytes from `offset` on are a new number, or a struct of them; 0 if none are.
std::size_t bytes_of_value(const std::vector<std::uint64_t>& before,
                           const std::vector<std::uint64_t>& after, std::size_t offset) {
  constexpr std::size_t most_words = 16;
  const std::size_t first = offset / 8;
  const auto is_new_double = [&](std::size_t word) {
    return before[word] != after[word] && is_likely_double(after[word]);
  };
  const std::uint64_t change = before[first] ^ after[first];
  if (change == 0) return 0;
  if (offset % 8 != 0) return change << 32 == 0 ? 4 : 0;
  if (change >> 32 == 0) return 4;
  const bool are_counters = before[first] == 0 && after[first] >> 52 == 0;
  if (after[first] >> 32 == 0 || are_counters) return 8;
  // What is long, or goes on before its start, is an array of the kernel's own.
  if (!is_new_double(first) || (first > 1 && is_new_double(first - 1) && is_new_double(first - 2)))
    return 0;
  std::size_t words = 1;
  for (std::size_t word = first + 1;
       word < after.size() && (after[word] == 0 || is_new_double(word)); ++word) {
    if (word > first + words + 1) break;
    if (after[word] != 0) words = word + 1 - first;
  }
  return words <= most_words ? 8 * words : 0;
}

bool is_number(std::uint64_t word) {
  return word >> 32 == 0 || (is_likely_double(word) && ~word != 0);
}

/// A place that may hold a reduction's value.
struct Candidate {
  std::size_t bytes = 0;
  /// A variable mostly does, while a slot that the kernel uses for its own held anything.
  bool held_number = false;
  /// Two small integers are as often a loop's.
  bool is_single = false;
  int pointers = 0;

  bool is_likelier_than(const Candidate& other) const {
    return std::tie(held_number, is_single, pointers) >
           std::tie(other.held_number, other.is_single, other.pointers);
  }
};

}  // namespace

std::size_t read_safely(std::uintptr_t address, void* into, std::size_t bytes) {
  constexpr std::uintptr_t page = 4096;
  // A read that fails stops between two of these, so each is one page, and the last the rest.
  std::array<iovec, 4> from{};
  std::size_t parts = 0;
  for (std::size_t done = 0; done < bytes; done += from[parts++].iov_len) {
    const std::size_t to_page_end = page - (address + done) % page;
    from[parts] = {pointer_to(address + done),
                   parts + 1 < from.size() ? std::min(bytes - done, to_page_end) : bytes - done};
  }
  const iovec to{into, bytes};
  static const pid_t own = getpid();
  return std::max<ssize_t>(process_vm_readv(own, &to, 1, from.data(), parts, 0), 0);
}

std::optional<std::uint64_t> hash_safely(const Stretch& block) {
  constexpr std::size_t buffer_bytes = 1 << 18;
  static auto* const buffer = new char[buffer_bytes];
  std::uint64_t hash = 0;
  for (std::size_t offset = 0; offset < block.bytes; offset += buffer_bytes) {
    const std::size_t bytes = std::min(buffer_bytes, block.bytes - offset);
    if (read_safely(block.start + offset, buffer, bytes) != bytes) return std::nullopt;
    hash = 31 * hash + quick_hash(buffer, bytes);
  }
  return hash;
}

// glibc keeps a block's size before it, and marks it as in use in the next block's size.
std::optional<Stretch> heap_block_at(std::uintptr_t address) {
  constexpr std::uint64_t in_use = 1;
  constexpr std::uint64_t mapped = 2;
  constexpr std::uint64_t flags = 7;
  std::uint64_t size = 0;
  if (address % 16 != 0 || read_safely(address - 8, &size, 8) != 8) return std::nullopt;
  const bool is_mapped = (size & mapped) != 0;
  size &= ~flags;
  if (size % 16 != 0 || size < 32 || size >> 40 != 0) return std::nullopt;
  std::uint64_t next = 0;
  if (read_safely(address + size - (is_mapped ? 24 : 8), &next, 8) != 8) return std::nullopt;
  if (is_mapped ? (address + size - 16) % 4096 != 0 : (next & in_use) == 0 || next >> 40 != 0) {
    return std::nullopt;
  }
  return Stretch{address, size - (is_mapped ? 16 : 8)};
}

Surroundings::Surroundings(const void* frame, const Allocations& views, int depth, bool reduces) {
  // A reduction's value lies beyond several copies of its functor, which may be a large class.
  const std::size_t frame_words = reduces ? 8192 : 1024;
  const auto start = reinterpret_cast<std::uintptr_t>(frame);
  pieces_.reserve(depth > 0 ? most_pieces : 1);
  pieces_.push_back({start, words_from(start, frame_words), 0});
  std::set<std::uintptr_t> seen;
  // NOLINTNEXTLINE(modernize-loop-convert): following adds pieces.
  for (std::size_t piece = 0; piece < pieces_.size(); ++piece) {
    follow(pieces_[piece].words, views, pieces_[piece].depth < depth ? pieces_[piece].depth + 1 : 0,
           seen);
    if (piece == 0) views_in_frames_ = views_;
  }
}

void Surroundings::follow(const Words& words, const Allocations& views, int depth,
                          std::set<std::uintptr_t>& seen) {
  const Piece& frames = pieces_.front();
  for (const std::uint64_t word : words) {
    const bool is_dead = frames.start - word < dead_stack_bytes;
    if (!may_be_address(word) || is_dead || word - frames.start < 8 * frames.words.size()) continue;
    if (const AllocationPointer view = allocation_at(views, word)) {
      views_.insert(view);
      if (word > view->data) addresses_[word] = view;
    } else if (depth > 0 && pieces_.size() < most_pieces && seen.insert(word).second) {
      Words next = words_from(word, piece_words);
      if (!next.empty()) pieces_.push_back({word, std::move(next), depth});
    }
  }
}

void Surroundings::note_heap_blocks() {
  std::size_t bytes_left = std::size_t{1} << 30;
  for (auto piece = pieces_.begin() + 1; piece != pieces_.end(); ++piece) {
    const std::optional<Stretch> block = heap_block_at(piece->start);
    if (!block || block->bytes > bytes_left) continue;
    bytes_left -= block->bytes;
    piece->block_bytes = block->bytes;
    piece->block_hash = hash_safely(*block).value_or(0);
  }
}

std::vector<Surroundings::Words> Surroundings::pieces_now() const {
  std::vector<Words> now;
  now.reserve(pieces_.size());
  for (const Piece& piece : pieces_) {
    now.push_back(words_from(piece.start, piece.words.size()));
    now.back().resize(piece.words.size());
  }
  return now;
}

// What the runtimes change as they run a kernel is small, or has pointers in it.
std::vector<Stretch> Surroundings::changed_arrays(bool is_idle) const {
  constexpr std::size_t telling_words = 16;
  const std::vector<Words> now = pieces_now();
  const Piece& frames = pieces_.front();
  const auto all_differ = [](const std::uint64_t* before, const std::uint64_t* after) {
    std::size_t changed = 0;
    for (std::size_t word = 0; word < telling_words; ++word) {
      if (is_high_address(after[word])) return false;
      changed += before[word] != after[word] && after[word] >> 32 != 0 ? 1 : 0;
    }
    return changed > 3 * telling_words / 4;
  };
  std::vector<Stretch> changed;
  for (std::size_t place = 1; place < pieces_.size(); ++place) {
    const Piece& piece = pieces_[place];
    if (piece.words.size() < telling_words || (piece.depth > 1 && !is_idle) || is_text(now[place]))
      continue;
    const auto own_end = now[place].begin() + std::min(now[place].size(), piece.block_bytes / 8);
    if (piece.block_bytes == 0) {
      if (all_differ(piece.words.data(), now[place].data())) changed.push_back({piece.start, 0});
    } else if (piece.block_bytes >= 8 * telling_words &&
               std::none_of(now[place].begin(), own_end, is_high_address) &&
               hash_safely({piece.start, piece.block_bytes}) != piece.block_hash) {
      changed.push_back({piece.start, piece.block_bytes});
    }
  }
  // A kernel's own local arrays lie in the frames too.
  for (const std::uint64_t pointer : frames.words) {
    const std::size_t word = (pointer - frames.start) / 8;
    if (is_idle && pointer >= frames.start && word + telling_words <= frames.words.size() &&
        all_differ(&frames.words[word], &now[0][word])) {
      changed.push_back({pointer, 0});
    }
  }
  return changed;
}

std::optional<Stretch> Surroundings::reduction_value(const void* frame,
                                                     std::optional<Stretch>& known) const {
  constexpr std::size_t saved_registers = 16;
  const std::vector<Words> now = pieces_now();
  const Piece& frames = pieces_.front();
  const Words registers = words_from(reinterpret_cast<std::uintptr_t>(frame) - 8 * saved_registers,
                                     saved_registers + 2);
  std::map<std::uintptr_t, int> pointers;
  for (const Words* words : {&frames.words, &now[0], &registers}) {
    for (const std::uint64_t word : *words) {
      if (may_be_address(word)) ++pointers[word];
    }
  }
  // The launch copies its functor, whose numbers were in the frames already.
  const std::set<std::uint64_t> earlier(frames.words.begin(), frames.words.end());
  const auto candidate_at = [&](std::uintptr_t address) -> Candidate {
    const auto count = pointers.find(address);
    if (count == pointers.end()) return {};
    const bool in_frames = address - frames.start < 8 * frames.words.size();
    const auto piece = std::find_if(pieces_.begin(), pieces_.end(),
                                    [start = in_frames ? frames.start : address](const Piece& one) {
                                      return one.start == start;
                                    });
    if (piece == pieces_.end()) return {};
    const Words& before = piece->words;
    const Words& after = now[piece - pieces_.begin()];
    const std::size_t word = (address - piece->start) / 8;
    if (leads_somewhere(after[word])) return {};
    // One such number alone is no copy of a functor, but a value that has stayed at its start.
    const bool is_alone = word + 1 < before.size() && before[word + 1] == after[word + 1] &&
                          is_likely_double(after[word]);
    const bool is_copy = earlier.count(after[word]) > 0 && !is_alone;
    return {is_copy ? 0 : bytes_of_value(before, after, address - piece->start),
            is_number(before[word]), is_number(after[word]), count->second};
  };

  if (known) {
    if (const Candidate again = candidate_at(frames.start + known->start); again.pointers > 0) {
      known->bytes = std::max(known->bytes, again.bytes);
      return Stretch{frames.start + known->start, known->bytes};
    }
  }
  std::optional<Stretch> value;
  Candidate best;
  for (const auto& [address, count] : pointers) {
    const Candidate found = candidate_at(address);
    if (found.bytes == 0 || !found.is_likelier_than(best)) continue;
    best = found;
    value = {address, found.bytes};
    known = {address - frames.start, found.bytes};
  }
  return value;
}

}  // namespace parity::trace
