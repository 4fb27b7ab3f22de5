// The mistakes of a source that plant_mistakes.py has rewritten. PLANTED in the environment holds
// one, or several in different kernels with commas between:
//
//   KIND:KERNEL:SITE:START:FACTOR:ONE_IN
//
// The store SITE goes wrong in the kernel KERNEL, from the program's launch START on, in one of
// ONE_IN cells. KIND is scale (by FACTOR), float or index. PLANTED=survey changes nothing, and
// prints which stores each launch reaches.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <vector>

#ifdef __CUDACC__
#define PLANTED_FUNCTION __host__ __device__ inline
#else
#define PLANTED_FUNCTION inline
#endif

namespace planted {

enum Kind { off, scale, float_temporary, wrong_index };
/// What the survey notes of a site: the mistakes that could change it.
enum Trait { is_real, is_double, has_cells, has_neighbour, traits };
constexpr int survey_bytes = (PLANTED_SITES + 1) * traits;

struct Switch {
  Kind kind;
  int site;
  double factor;
  unsigned one_in;
  char* survey;
};

inline Switch on_host;

#ifdef __CUDACC__
// Without relocatable device code each file has its own. Parity would trace a __device__ variable.
static __constant__ Switch on_device;
inline std::vector<const Switch*>& device_switches() {
  static std::vector<const Switch*> all;
  return all;
}
static const bool registered = (device_switches().push_back(&on_device), true);
#endif

PLANTED_FUNCTION const Switch& current() {
#ifdef __CUDA_ARCH__
  return on_device;
#else
  return on_host;
#endif
}

PLANTED_FUNCTION void note(int site, Trait trait, bool holds) {
  if (current().survey != nullptr && holds) current().survey[site * traits + trait] = 1;
}

/// A hash of a cell's indices, the same in every run and layout; 0 if they are no indices.
template <class... Index>
PLANTED_FUNCTION unsigned cell([[maybe_unused]] Index... index) {
  unsigned hash = 0;
  if constexpr (sizeof...(Index) > 0 && (std::is_integral_v<Index> && ...)) {
    ((hash = (hash ^ (hash >> 15) ^ (static_cast<unsigned>(index) + 1)) * 0x9e3779b1u), ...);
    hash = (hash >> 8) + 1;
  }
  return hash;
}

/// The value of a store to a `Target`. Integers stay right: wrong ones mostly crash a program.
template <class Target, class Value, std::enable_if_t<!std::is_class_v<Value>, int> = 0>
PLANTED_FUNCTION Value value([[maybe_unused]] int site, [[maybe_unused]] unsigned hash, Value v) {
  using Stored = std::decay_t<Target>;
  if constexpr (std::is_floating_point_v<Value> && !std::is_integral_v<Stored>) {
    note(site, is_real, v != 0);
    note(site, is_double, !std::is_same_v<Stored, float> && v != static_cast<float>(v));
    note(site, has_cells, v != 0 && hash != 0);
    const Switch& now = current();
    if (now.kind != off && now.site == site && hash % now.one_in == 0) {
      if (now.kind == scale) return static_cast<Value>(v * now.factor);
      if (now.kind == float_temporary) return static_cast<float>(v);
    }
  }
  return v;
}

template <class Target, class Object,
          std::enable_if_t<std::is_class_v<std::decay_t<Object>>, int> = 0>
PLANTED_FUNCTION Object&& value(int, unsigned, Object&& object) {
  return static_cast<Object&&>(object);
}

/// The last index of a read. One less is inside the array whenever it is not negative.
template <class Index>
PLANTED_FUNCTION Index index([[maybe_unused]] int site, Index i) {
  if constexpr (std::is_integral_v<Index>) {
    note(site, has_neighbour, i > 0);
    if (current().kind == wrong_index && current().site == site && i > 0) return i - 1;
  }
  return i;
}

/// Lives for one launch, so that a mistake in a shared function belongs to one kernel alone.
class Launch {
 public:
  explicit Launch(int kernel) : kernel_(kernel) {
    ++launches_;
    const char* text = std::getenv("PLANTED");
    if (text == nullptr || *text == '\0') return;
    on_host = std::strcmp(text, "survey") == 0 ? Switch{off, 0, 1, 1, survey_} : read(text);
#ifdef __CUDACC__
    if (on_host.survey != nullptr && uploaded_.survey == nullptr) {
      cudaMalloc(&uploaded_.survey, survey_bytes);
      cudaMemset(uploaded_.survey, 0, survey_bytes);
    } else if (on_host.kind == uploaded_.kind && on_host.site == uploaded_.site &&
               on_host.factor == uploaded_.factor && on_host.one_in == uploaded_.one_in) {
      return;
    }
    uploaded_ = {on_host.kind, on_host.site, on_host.factor, on_host.one_in, uploaded_.survey};
    cudaDeviceSynchronize();
    for (const void* symbol : device_switches()) {
      if (cudaMemcpyToSymbol(symbol, &uploaded_, sizeof(Switch)) != cudaSuccess) std::abort();
    }
    cudaDeviceSynchronize();
#endif
  }

  ~Launch() {
    if (on_host.survey != nullptr) print_survey();
    on_host = {};
  }

 private:
  Switch read(const char* text) const {
    for (int length = 0; *text != '\0'; text += length + (text[length] == ',')) {
      char kind[8];
      int kernel = 0, start = 0;
      Switch found{};
      const int fields = std::sscanf(text, "%7[a-z]:%d:%d:%d:%lf:%u%n", kind, &kernel, &found.site,
                                     &start, &found.factor, &found.one_in, &length);
      const auto is = [&](const char* name) { return fields == 6 && !std::strcmp(kind, name); };
      found.kind = is("scale")   ? scale
                   : is("float") ? float_temporary
                   : is("index") ? wrong_index
                                 : off;
      if (found.kind == off || found.one_in == 0) {
        std::fprintf(stderr, "PLANTED: %s is not KIND:KERNEL:SITE:START:FACTOR:ONE_IN\n", text);
        std::exit(2);
      }
      if (kernel == kernel_ && launches_ >= start) return found;
    }
    return {};
  }

  void print_survey() const {
    std::vector<char> device(survey_bytes);
#ifdef __CUDACC__
    cudaDeviceSynchronize();
    cudaMemcpy(device.data(), uploaded_.survey, survey_bytes, cudaMemcpyDeviceToHost);
    cudaMemset(uploaded_.survey, 0, survey_bytes);
    cudaDeviceSynchronize();
#endif
    const char* names[] = {"real", "double", "cells", "neighbour"};
    for (int i = 0; i < survey_bytes; ++i) {
      if (survey_[i] == 0 && device[i] == 0) continue;
      std::fprintf(stderr, "planted: launch %d kernel %d site %d %s\n", launches_, kernel_,
                   i / traits, names[i % traits]);
      survey_[i] = 0;
    }
  }

  int kernel_;
  static inline int launches_;
  static inline char survey_[survey_bytes];
  static inline Switch uploaded_;
};

}  // namespace planted
