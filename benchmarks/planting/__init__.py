"""Plants switchable mistakes in Kokkos programs, and measures how many Parity finds."""
