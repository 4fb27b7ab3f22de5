// The original's arithmetic, a cell at a time: a flame spreads through fuel on a square plate.
#pragma once

#ifdef __CUDACC__
#define CELL __host__ __device__ inline
#else
#define CELL inline
#endif

/// n x n cells inside a ring of wall cells. Rows are padded to a multiple of 32.
struct Plate {
  int n;
  double* temp = nullptr;
  double* temp_new = nullptr;
  double* fuel = nullptr;

  CELL int pitch() const { return (n + 2 + 31) / 32 * 32; }
  CELL int size() const { return pitch() * (n + 2); }
  CELL int at(int x, int y) const { return y * pitch() + x; }
};

CELL void init_cell(const Plate& p, int x, int y) {
  const double u = static_cast<double>(x) / p.n - 0.3;
  const double v = static_cast<double>(y) / p.n - 0.6;
  p.temp[p.at(x, y)] = 1 / (1 + 50 * (u * u + v * v));
  p.fuel[p.at(x, y)] = 1 + 0.5 * u - 0.25 * v;
}

/// No heat leaves: each wall cell takes its neighbour's temperature.
CELL void boundary_cells(const Plate& p, int k) {
  p.temp[p.at(0, k)] = p.temp[p.at(1, k)];
  p.temp[p.at(p.n + 1, k)] = p.temp[p.at(p.n, k)];
  p.temp[p.at(k, 0)] = p.temp[p.at(k, 1)];
  p.temp[p.at(k, p.n + 1)] = p.temp[p.at(k, p.n)];
}

CELL void diffuse_cell(const Plate& p, int x, int y, double dt) {
  const int c = p.at(x, y);
  const double around =
      p.temp[c - 1] + p.temp[c + 1] + p.temp[c - p.pitch()] + p.temp[c + p.pitch()];
  p.temp_new[c] = p.temp[c] + 1.1 * dt * (around - 4 * p.temp[c]);
}

CELL void burn_cell(const Plate& p, int x, int y, double dt) {
  const int c = p.at(x, y);
  const double t = p.temp_new[c];
  const double burnt = dt * p.fuel[c] * t * t / (0.7 + t * t);
  p.fuel[c] -= burnt;
  p.temp[c] = t + 2 * burnt;
}

inline double time_step(double hottest) { return 0.2 / (1 + hottest); }
