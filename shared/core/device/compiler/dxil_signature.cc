#include "device/compiler/dxil_signature.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "base/arithmetic.h"
#include "base/error.h"

namespace tfdml {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t kBlockBytes = 64;
constexpr size_t kStepCount = 64;

using State = std::array<uint32_t, 4>;

// RFC 1321 defines MD5's constants by this formula.
std::array<uint32_t, kStepCount> make_sine_table() {
  std::array<uint32_t, kStepCount> table{};
  for (size_t step = 0; step < kStepCount; ++step) {
    const double sine = std::abs(std::sin(static_cast<double>(step + 1)));
    table[step] = static_cast<uint32_t>(std::ldexp(sine, 32));
  }
  return table;
}

struct StepInput {
  uint32_t mixture;
  size_t word;
};

StepInput step_input(size_t step, uint32_t b, uint32_t c, uint32_t d) {
  switch (step / 16) {
    case 0:
      return {(b & c) | (~b & d), step};
    case 1:
      return {(b & d) | (c & ~d), (5 * step) + 1};
    case 2:
      return {b ^ c ^ d, (3 * step) + 5};
    default:
      return {c ^ (b | ~d), 7 * step};
  }
}

void add_md5_block(State& state, const std::byte* block) {
  static const std::array<uint32_t, kStepCount> sines = make_sine_table();
  constexpr std::array<std::array<int, 4>, 4> kRotations{
      {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}}};

  std::array<uint32_t, 16> words{};
  std::memcpy(words.data(), block, kBlockBytes);
  State rolling = state;
  for (size_t step = 0; step < kStepCount; ++step) {
    const auto [a, b, c, d] = rolling;
    const StepInput input = step_input(step, b, c, d);
    const uint32_t sum = a + input.mixture + words[input.word % words.size()] + sines[step];
    rolling = {d, b + std::rotl(sum, kRotations[step / 16][step % 4]), b, c};
  }
  for (size_t i = 0; i < state.size(); ++i) {
    state[i] += rolling[i];
  }
}

// The hash differs from MD5 only in the last block. MD5 ends it with eight bytes of length; here
// four of them open it, and a second form of the length closes it.
std::vector<std::byte> pad(std::span<const std::byte> message) {
  using Word = std::array<std::byte, 4>;
  const auto length = static_cast<uint32_t>(message.size());
  const auto opening = std::bit_cast<Word>(length << 3);
  const auto closing = std::bit_cast<Word>((length << 1) | 1);

  std::vector<std::byte> padded(message.begin(), message.end());
  padded.push_back(std::byte{0x80});
  padded.resize(round_up(padded.size() + opening.size() + closing.size(), kBlockBytes));
  const std::span last = std::span(padded).last(kBlockBytes);
  std::shift_right(last.begin(), last.end(), opening.size());
  std::ranges::copy(opening, last.begin());
  std::ranges::copy(closing, last.last(closing.size()).begin());
  return padded;
}

}  // namespace

void sign_dxil(std::span<std::byte> container) {
  // A container starts with "DXBC" and the hash of everything after it.
  constexpr size_t kHashOffset = 4;
  constexpr size_t kBodyOffset = kHashOffset + sizeof(State);
  expect(container.size() >= kBodyOffset, "a DXIL container of ", container.size(), " bytes");
  const std::span hash = container.subspan(kHashOffset, sizeof(State));
  if (std::ranges::any_of(hash, [](std::byte byte) { return byte != std::byte{0}; })) {
    return;
  }

  const std::vector<std::byte> padded = pad(container.subspan(kBodyOffset));
  State state{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  for (size_t offset = 0; offset < padded.size(); offset += kBlockBytes) {
    add_md5_block(state, &padded[offset]);
  }
  std::memcpy(hash.data(), state.data(), sizeof(state));
}

}  // namespace tfdml
