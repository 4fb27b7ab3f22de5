// A copy of the sorted positions that is gathered through the texture unit. That has its own path
// out of the L1 cache, and so leaves the other to the tags and the lists.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "native_cuda/particles/buffers.cuh"

namespace parity::particles::expert {

/// Places before the first particle's, which hold positions that are near to none.
constexpr int blank_places = 32;

class Texture {
 public:
  static constexpr int alignment = 512;
  /// On every card that CUDA supports.
  static constexpr int most_texels = 1 << 27;

  Texture(int4* texels, int count) {
    cudaResourceDesc memory{};
    memory.resType = cudaResourceTypeLinear;
    memory.res.linear = {texels, cudaCreateChannelDesc<int4>(), count * sizeof(int4)};
    const cudaTextureDesc reading{};
    check_cuda(cudaCreateTextureObject(&object_, &memory, &reading, nullptr), "making a texture");
  }
  ~Texture() { cudaDestroyTextureObject(object_); }
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;

  cudaTextureObject_t object() const { return object_; }

 private:
  cudaTextureObject_t object_ = 0;
};

/// A texel holds a whole position in f32. In f64 it has no room for z, which takes a plain load.
template <class Real>
class Positions {
 public:
  Positions(Workspace& workspace, int particles) {
    constexpr int spare = Texture::alignment / sizeof(int4);
    const int places = blank_places + particles;
    texels_ = workspace.temporary<int4>("texels", places + spare);
    texels_ += -reinterpret_cast<std::uintptr_t>(texels_) / sizeof(int4) % spare;
    texture_ = workspace.make<Texture>(texels_, places).object();
    if (!is_f32) z_ = workspace.temporary<Real>("z", places);
  }

  __device__ void set(int place, const Vector<Real>& position) const {
    if constexpr (is_f32) {
      texels_[place] = {__float_as_int(position.x), __float_as_int(position.y),
                        __float_as_int(position.z), 0};
    } else {
      reinterpret_cast<double2*>(texels_)[place] = {position.x, position.y};
      z_[place] = position.z;
    }
  }

  __device__ Vector<Real> operator[](int place) const {
    const int4 texel = tex1Dfetch<int4>(texture_, place);
    if constexpr (is_f32) {
      return {__int_as_float(texel.x), __int_as_float(texel.y), __int_as_float(texel.z)};
    } else {
      return {__hiloint2double(texel.y, texel.x), __hiloint2double(texel.w, texel.z), z_[place]};
    }
  }

 private:
  static constexpr bool is_f32 = sizeof(Real) == 4;

  int4* texels_;
  Real* z_ = nullptr;
  cudaTextureObject_t texture_;
};

}  // namespace parity::particles::expert
