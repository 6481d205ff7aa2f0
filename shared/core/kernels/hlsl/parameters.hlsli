// Row 0 holds the dispatch's group count, its groups along x, its record count and the rows in a
// record. Each record is one kernel's parameters, and begins with the place of that kernel's
// group 0, which is negative if an earlier dispatch has done some of its groups.
[[vk::binding(0, 1)]] cbuffer Parameters : register(b0) {
  uint4 rows[1024];
}

#define GROUP_THREADS 256

#if BATCHED
static uint record_row;
#else
static const uint record_row = 1;
#endif

uint parameter(uint word) {
  return rows[record_row + word / 4][word % 4];
}

// Divides numbers below 2^31 by a multiplication.
struct Divisor {
  uint value;
  uint multiplier;
  uint shift;
};

Divisor divisor_at(uint word) {
  Divisor divisor = {parameter(word), parameter(word + 1), parameter(word + 2)};
  return divisor;
}

// The quotient in x and the remainder in y.
uint2 split(uint number, Divisor divisor) {
  uint high = uint((uint64_t(number) * uint64_t(divisor.multiplier)) >> 32);
  uint whole = (high + number) >> divisor.shift;
  return uint2(whole, number - whole * divisor.value);
}

// Gives a number beyond every extent if the division is not exact, or `number` has wrapped below 0.
uint exact_quotient(uint number, Divisor divisor) {
  uint2 parts = split(number, divisor);
  return int(number) >= 0 && parts.y == 0 ? parts.x : 0xffffffff;
}

