// What one execution of a PTX instruction costs once ptxas has compiled it, as far as PTX lets us guess.
#pragma once

#include <cstdint>

namespace wg::sim {

// A time, in parts whose lengths depend on the GPU and on its caches.
struct Delay {
  float cycles = 0;
  float loads = 0;    // Round trips to global memory.
  float doubles = 0;  // Dependent double-precision instructions.

  friend Delay operator+(Delay a, Delay b) { return {a.cycles + b.cycles, a.loads + b.loads, a.doubles + b.doubles}; }
  friend Delay operator-(Delay a, Delay b) { return {a.cycles - b.cycles, a.loads - b.loads, a.doubles - b.doubles}; }
};

struct MachineCost {
  // Machine instructions, by pipe.
  float alu = 0;
  float fma = 0;
  float fp64 = 0;
  float xu = 0;
  float fp16 = 0;
  float lsu = 0;
  float texture = 0;
  float other = 0;

  Delay delay;                     // What it adds to the time of a warp that runs alone.
  bool is_integer_atomic = false;  // ptxas combines the lanes of one whose address they share.

  // How many loops that hold a barrier it is in, and how many of those begin with it.
  uint8_t synchronized_loops = 0;
  uint8_t loops_begun = 0;

  float instructions() const { return alu + fma + fp64 + xu + fp16 + lsu + texture + other; }
};

}  // namespace wg::sim
