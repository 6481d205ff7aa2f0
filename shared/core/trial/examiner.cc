#include "trial/examiner.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <random>

#include "base/arithmetic.h"
#include "base/error.h"
#include "planner/plan.h"

namespace tfdml::directml {
namespace {

constexpr int64_t kAlignment = 256;
constexpr int kMinRounds = 2;
constexpr int kMaxRounds = 8;
constexpr double kEnoughSeconds = 0.05;
// The project's kernels also take on the work around a product, which is not timed here.
constexpr double kRequiredShareOfTime = 0.9;

// As a share of the largest element. Another order of summation passes; fewer bits do not.
double tolerance_of(DType dtype) {
  return dtype == DType::float16 ? 4e-3 : 1e-4;
}

std::vector<std::byte> random_bytes(int64_t count, DType dtype, std::minstd_rand& generator) {
  std::uniform_real_distribution<float> numbers(-1, 1);
  const size_t width = byte_width(dtype);
  std::vector<std::byte> bytes(count * width);
  for (size_t offset = 0; offset < bytes.size(); offset += width) {
    store_scalar(&bytes[offset], scalar_from_float(numbers(generator), dtype), dtype);
  }
  return bytes;
}

// Empty if there is none.
std::string find_mismatch(const std::vector<float>& actual, const std::vector<float>& expected,
                          DType dtype) {
  const auto magnitude = [](float number) { return std::abs(number); };
  const double allowed = tolerance_of(dtype) * magnitude(std::ranges::max(expected, {}, magnitude));
  for (size_t index = 0; index < actual.size(); ++index) {
    if (!(std::abs(actual[index] - expected[index]) <= allowed)) {
      return cat("element ", index, " is ", actual[index], ", not ", expected[index]);
    }
  }
  return "";
}

}  // namespace

Examiner::Examiner(const Adapter& adapter)
    : device_(open_device(adapter)),
      pipelines_(*device_, adapter.api),
      queue_(*device_),
      limits_(plan_limits(adapter, device_->limits())) {}

Verdict Examiner::examine(const Product& product) {
  try {
    return compare(product, device_->create_operator(operator_spec(product)));
  } catch (const Error& error) {
    const bool passing = error.code() == ErrorCode::resource_exhausted;
    return {passing ? Outcome::undecided : Outcome::failed, error.what()};
  }
}

Verdict Examiner::compare(const Product& product, std::shared_ptr<const Operator> compiled) {
  reserved_bytes_ = 0;
  Graph graph;
  std::vector<Value> operands;
  std::vector<Address> slots;
  for (const Shape& shape : operand_shapes(product)) {
    const Input input{static_cast<int>(slots.size())};
    operands.push_back(make_value(graph, input, product.dtype, shape));
    slots.push_back(reserve(operands.back().node().bytes()));
  }
  const Value result = with_own_kernels(product, operands);
  const int64_t result_bytes = result.node().bytes();
  const std::array places{reserve(result_bytes), reserve(result_bytes)};
  Contender own = prepare(result, slots);
  Contender directml = prepare(with_directml(product, operands, std::move(compiled)), slots);
  replace_heap();

  std::minstd_rand generator;  // NOLINT(bugprone-random-generator-seed): verdicts should repeat.
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    upload(slots[slot], random_bytes(operands[slot].size(), product.dtype, generator));
  }
  // All ones are NaN, which shows any element that is never written.
  upload(places[1], std::vector(result_bytes, std::byte{0xff}));

  for (int round = 0; round < kMaxRounds; ++round) {
    // The result moves after the first round, which also checks that a replay follows it.
    run(directml, slots.size(), places.at(round == 0 ? 0 : 1));
    run(own, slots.size(), places[0]);
    const double spent = (round + 1) * (own.best_seconds + directml.best_seconds);
    if (round + 1 >= kMinRounds && spent > kEnoughSeconds) {
      break;
    }
  }

  const std::string mismatch =
      find_mismatch(download(places[1], result.size(), product.dtype),
                    download(places[0], result.size(), product.dtype), product.dtype);
  if (!mismatch.empty()) {
    return {Outcome::wrong, mismatch};
  }
  const bool faster = directml.best_seconds < kRequiredShareOfTime * own.best_seconds;
  return {faster ? Outcome::faster : Outcome::right,
          cat(std::llround(directml.best_seconds * 1e6), " us against ",
              std::llround(own.best_seconds * 1e6), " us")};
}

Address Examiner::reserve(int64_t bytes) {
  const Address address = Address() + reserved_bytes_;
  reserved_bytes_ += round_up(bytes, kAlignment);
  if (reserved_bytes_ > device_->limits().max_heap_bytes) {
    fail(ErrorCode::out_of_range, "the product is too large to be checked");
  }
  return address;
}

Examiner::Contender Examiner::prepare(const Value& result, std::vector<Address> slots) {
  const auto result_slot = static_cast<int>(slots.size());
  Plan plan = make_plan(result.graph(), {{result.id(), result_slot}}, result_slot + 1, limits_);
  slots.emplace_back();
  slots.push_back(reserve(std::ssize(plan.constants)));
  for (const int64_t bytes : plan.chunk_bytes) {
    slots.push_back(reserve(bytes));
  }
  std::vector<std::shared_ptr<Pipeline>> pipelines = pipelines_.pipelines_for(plan.program);
  return {std::make_shared<Executable>(*device_, std::move(plan.program), std::move(pipelines)),
          std::move(slots), std::move(plan.constants), std::numeric_limits<double>::infinity()};
}

void Examiner::replace_heap() {
  device_->wait(queue_.flush());
  device_->bind_heaps({});
  heap_.reset();
  heap_ = device_->create_buffer(BufferKind::heap, reserved_bytes_);
  device_->bind_heaps(std::array{heap_.get()});
  ++heap_epoch_;
}

void Examiner::upload(Address target, std::span<const std::byte> bytes) {
  queue_.upload({heap_.get(), target.offset}, bytes);
}

std::vector<float> Examiner::download(Address source, int64_t count, DType dtype) {
  const size_t width = byte_width(dtype);
  const std::unique_ptr<Buffer> readback =
      device_->create_buffer(BufferKind::readback, count * width);
  queue_.open().copy({readback.get(), 0}, {heap_.get(), source.offset}, count * width);
  device_->wait(queue_.flush());
  std::vector<float> numbers(count);
  for (size_t index = 0; index < numbers.size(); ++index) {
    numbers[index] = scalar_as_float(load_scalar(readback->mapped() + index * width, dtype));
  }
  return numbers;
}

void Examiner::run(Contender& contender, size_t result_slot, Address result) {
  contender.slots[result_slot] = result;
  upload(contender.slots[result_slot + 1], contender.constants);
  const std::vector<double> times =
      contender.executable->run_timed(queue_, contender.slots, heap_epoch_);
  contender.best_seconds = std::min(contender.best_seconds, times.back() - times.front());
}

}  // namespace tfdml::directml
