// What both directions of a recurrent loop share. A group follows one sequence through time, and
// thread u < UNITS keeps the state of unit u. graph/recurrent.h gives the layouts.
#define THREADS 512
#define LOADS_IN_FLIGHT 8
#define COLUMNS (COLUMN_VECTORS.value * LANES)
// Each slice costs a serial addition, so there are no more than have a full round of loads to do.
#define USEFUL_SLICES min((TERMS + LOADS_IN_FLIGHT - 1) / LOADS_IN_FLIGHT, 16)
#define SLICES clamp(split(THREADS, COLUMN_VECTORS).x, 1, USEFUL_SLICES)

groupshared float factors[GATES * MAX_UNITS];
groupshared float partial_sums[THREADS * 4];

// Multiplies `factors` by the [TERMS, COLUMNS] weights, with all threads. Spare threads take
// slices of the terms.
void multiply_by_weights(uint thread) {
  GroupMemoryBarrierWithGroupSync();
  for (uint item = thread; item < SLICES * COLUMN_VECTORS.value; item += THREADS) {
    uint2 slice_and_vector = split(item, COLUMN_VECTORS);
    float sums[LANES] = (float[LANES])0;
    uint lane;
    [loop] for (uint first = slice_and_vector.x; first < TERMS; first += SLICES * LOADS_IN_FLIGHT) {
      [unroll] for (uint k = 0; k < LOADS_IN_FLIGHT; ++k) {
        uint term = min(first + k * SLICES, TERMS - 1);
        float weights[LANES];
        load_weights(term * COLUMNS + slice_and_vector.y * LANES, weights);
        bool exists = first + k * SLICES < TERMS;
        [unroll] for (lane = 0; lane < LANES; ++lane) {
          sums[lane] = exists ? mad(factors[term], weights[lane], sums[lane]) : sums[lane];
        }
      }
    }
    [unroll] for (lane = 0; lane < LANES; ++lane) {
      partial_sums[item * LANES + lane] = sums[lane];
    }
  }
  GroupMemoryBarrierWithGroupSync();
}

float product_at(uint column) {
  float sum = 0;
  for (uint slice = 0; slice < SLICES; ++slice) {
    sum += partial_sums[slice * COLUMNS + column];
  }
  return sum;
}

#define SCALAR_LOADER(name, loader) \
  float name(uint i) {              \
    float values[1];                \
    loader(i, values);              \
    return values[0];               \
  }

SCALAR_LOADER(sequence_at, load_sequence)
SCALAR_LOADER(hidden_at, load_hidden)
SCALAR_LOADER(extra_at, load_extra)

uint length_of(uint sequence) {
  int lengths[1];
  load_length(sequence, lengths);
  return uint(clamp(lengths[0], 0, int(STEPS)));
}

// Entry 0 of a sequence belongs to its initial state, and entry t + 1 to step t.
uint part_index(uint sequence, uint entry, uint parts, uint part, uint unit) {
  return ((sequence * (STEPS + 1) + entry) * parts + part) * UNITS + unit;
}

void put(uint i, float value) {
  Values values[1];
  values[0].v0 = value;
  store(i, finish(i, values));
}

