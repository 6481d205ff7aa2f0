// The contract of device.h for buffers, lists and the queue.
#include <sys/wait.h>
#include <unistd.h>

#include <future>

#include "device_fixture.h"

namespace tfdml {

TEST_SUITE_BEGIN("device");

TEST_CASE_FIXTURE(DeviceFixture, "the adapter and its limits are described") {
  CHECK(adapter().api == survey_adapters().api);
  CHECK_FALSE(adapter().name.empty());
  CHECK_FALSE(adapter().driver_version.empty());
  CHECK(adapter().memory_bytes > 0);
  CHECK(device->limits().heap_slots >= 4);
  CHECK(device->limits().heap_slots <= 64);
  CHECK(device->limits().max_heap_bytes >= size_t{1} << 27);
  CHECK(device->limits().max_heap_bytes <= size_t{1} << 31);
}

TEST_CASE_FIXTURE(DeviceFixture, "only upload and readback buffers are mapped") {
  for (const size_t bytes : {0, 5, 4096}) {
    CHECK(device->create_buffer(BufferKind::heap, bytes)->mapped() == nullptr);
    CHECK(device->create_buffer(BufferKind::parameters, bytes)->mapped() == nullptr);
    CHECK(device->create_buffer(BufferKind::upload, bytes)->mapped() != nullptr);
    CHECK(device->create_buffer(BufferKind::readback, bytes)->mapped() != nullptr);
    CHECK(device->create_buffer(BufferKind::heap, bytes)->size() == bytes);
  }
}

TEST_CASE_FIXTURE(DeviceFixture, "too large a buffer is out of memory, and the device goes on") {
  check_fails(ErrorCode::resource_exhausted, "limit", [&] {
    device->create_buffer(BufferKind::heap, device->limits().max_heap_bytes + 1);
  });
  CHECK(contents_of(*heap_of({1, 2, 3})) == Words{1, 2, 3});
}

TEST_CASE_FIXTURE(DeviceFixture, "copies take any offset and length") {
  const auto source = upload_of({0x44332211, 0x88776655});
  const auto first = heap_of({0, 0, 0});
  const auto second = heap_of({0, 0, 0});
  run([&](CommandList& list) {
    list.copy({first.get(), 3}, {source.get(), 1}, 5);
    list.copy({first.get(), 12}, {source.get(), 8}, 0);
    list.barrier();
    list.copy({second.get(), 9}, {first.get(), 5}, 3);
  });
  CHECK(contents_of(*first) == Words{0x22000000, 0x66554433, 0});
  CHECK(contents_of(*second) == Words{0, 0, 0x66554400});
}

TEST_CASE_FIXTURE(DeviceFixture, "a barrier orders two copies into one place") {
  const auto source = upload_of({1, 2});
  const auto heap = heap_of({0});
  run([&](CommandList& list) {
    list.copy({heap.get()}, {source.get(), 0}, 4);
    list.barrier();
    list.copy({heap.get()}, {source.get(), 4}, 4);
  });
  CHECK(contents_of(*heap) == Words{2});
}

TEST_CASE_FIXTURE(DeviceFixture, "barriers order dispatches and copies in one list") {
  const auto add = adder();
  const auto input = upload_of(count_from(0, kGroupSize));
  const auto first = device->create_buffer(BufferKind::heap, kGroupBytes);
  const auto second = device->create_buffer(BufferKind::heap, kGroupBytes);
  const auto output = device->create_buffer(BufferKind::readback, kGroupBytes);
  const auto add_1_to_first = parameters_of({0, 0, 0, 0, 1});
  const auto add_100_to_second = parameters_of({1, 0, 1, 0, 100});
  bind({first.get(), second.get()});
  run([&](CommandList& list) {
    list.copy({first.get()}, {input.get()}, kGroupBytes);
    for (int round = 0; round < 10; ++round) {
      list.barrier();
      list.dispatch(*add, {add_1_to_first.get()}, 1, 1);
      list.barrier();
      list.dispatch(*add, {add_1_to_first.get()}, 1, 1);
      list.barrier();
      list.copy({second.get()}, {first.get()}, kGroupBytes);
      list.barrier();
      list.dispatch(*add, {add_100_to_second.get()}, 1, 1);
      list.dispatch(*add, {add_100_to_second.get()}, 0, 1);
      list.barrier();
      list.copy({first.get()}, {second.get()}, kGroupBytes);
    }
    list.barrier();
    list.copy({output.get()}, {first.get()}, kGroupBytes);
  });
  CHECK(read_words(*output, kGroupSize) == count_from(1020, kGroupSize));
}

TEST_CASE_FIXTURE(DeviceFixture, "a replay follows parameters that were copied to the device") {
  const auto add = adder();
  const auto heap = heap_of(count_from(0, size_t{4} * kGroupSize));
  const auto staged = upload_of(Words(16));
  const auto parameters = device->create_buffer(BufferKind::parameters, kParameterWindowBytes);
  bind({heap.get()});
  const auto list = record([&](CommandList& list) {
    for (const size_t offset : {0, 32}) {
      list.copy({parameters.get()}, {staged.get(), offset}, 32);
      list.barrier();
      list.dispatch(*add, {parameters.get()}, 1, 1);
      list.barrier();
    }
  });

  Words expected;
  for (uint32_t part = 0; part < 4; ++part) {
    const auto offset = static_cast<uint32_t>(part * kGroupBytes);
    write_words(*staged, 0, {0, offset, 0, offset, 1000 * part});
    write_words(*staged, 32, {0, offset, 0, offset, 1});
    run_list(*list);
    const Words sums = count_from((part * kGroupSize) + (1000 * part) + 1, kGroupSize);
    expected.insert(expected.end(), sums.begin(), sums.end());
  }
  CHECK(contents_of(*heap) == expected);
}

TEST_CASE_FIXTURE(DeviceFixture, "lists run in order, and tickets count them") {
  device->wait(0);
  const auto add = adder();
  const auto heap = heap_of(count_from(0, kGroupSize));
  const auto parameters = parameters_of({0, 0, 0, 0, 1});
  bind({heap.get()});
  std::vector<std::unique_ptr<CommandList>> lists;
  const Ticket before = device->completed();
  for (Ticket ticket = before + 1; ticket <= before + 20; ++ticket) {
    lists.push_back(
        record([&](CommandList& list) { list.dispatch(*add, {parameters.get()}, 1, 1); }));
    CHECK(submit(*lists.back()) == ticket);
  }
  device->wait(before + 20);
  CHECK(device->completed() == before + 20);
  CHECK(contents_of(*heap) == count_from(20, kGroupSize));
}

TEST_CASE_FIXTURE(DeviceFixture, "a list sees the uploads that share its submit") {
  const auto add = adder();
  const auto heap = heap_of(Words(kGroupSize));
  const auto values = upload_of(count_from(0, kGroupSize));
  const auto staged = parameters_of({0, 0, 0, 0, 7});
  const auto parameters = device->create_buffer(BufferKind::parameters, staged->size());
  bind({heap.get()});
  const auto uploads = record([&](CommandList& list) {
    list.copy({heap.get()}, {values.get()}, values->size());
    list.copy({parameters.get()}, {staged.get()}, staged->size());
  });
  const auto work =
      record([&](CommandList& list) { list.dispatch(*add, {parameters.get()}, 1, 1); });
  const Ticket before = device->completed();
  CHECK(device->submit(std::array{uploads.get(), work.get()}) == before + 1);
  CHECK(contents_of(*heap) == count_from(7, kGroupSize));
}

TEST_CASE_FIXTURE(DeviceFixture, "threads wait together for long work, which timestamps measure") {
  constexpr uint32_t kGroups = 256;
  constexpr uint32_t kSteps = 20000;
  const auto heap = heap_of(Words(size_t{kGroups} * kGroupSize));
  const auto output = device->create_buffer(BufferKind::readback, sizeof(uint32_t));
  const auto parameters = parameters_of({kSteps});
  bind({heap.get()});
  const auto shader = pipeline(R"(
    uint state = id.x;
    for (uint step = 0; step < words[0].x; ++step) state = state * 1664525 + 1013904223;
    heaps[0].Store(4 * id.x, state);)");
  const auto list = record(
      [&](CommandList& list) {
        list.timestamp();
        list.dispatch(*shader, {parameters.get()}, kGroups, 1);
        list.timestamp();
        list.barrier();
        list.copy({output.get()}, {heap.get()}, sizeof(uint32_t));
      },
      3);
  uint32_t expected = 0;
  for (uint32_t step = 0; step < kSteps; ++step) {
    expected = (expected * 1664525) + 1013904223;
  }

  double last_end = 0;
  for (int replay = 0; replay < 2; ++replay) {
    const Ticket ticket = submit(*list);
    std::vector<std::future<Words>> waiters(4);
    for (std::future<Words>& waiter : waiters) {
      waiter = std::async(std::launch::async, [&] {
        device->wait(ticket);
        return read_words(*output, 1);
      });
    }
    for (std::future<Words>& waiter : waiters) {
      CHECK(waiter.get() == Words{expected});
    }
    const std::vector<double> times = list->timestamps_in_seconds();
    REQUIRE(times.size() == 2);
    CHECK(times[0] >= last_end);
    CHECK(times[1] > times[0]);
    last_end = times[1];
  }
}

TEST_CASE_FIXTURE(DeviceFixture, "begin empties a list, finished or not") {
  const auto source = upload_of({1, 2, 3});
  const auto heap = heap_of({0, 0, 0});
  const auto list =
      record([&](CommandList& list) { list.copy({heap.get(), 0}, {source.get(), 0}, 4); });
  list->begin();
  list->copy({heap.get(), 4}, {source.get(), 4}, 4);
  list->begin();
  list->copy({heap.get(), 8}, {source.get(), 8}, 4);
  list->end();
  run_list(*list);
  CHECK(contents_of(*heap) == Words{0, 0, 3});
  CHECK(list->timestamps_in_seconds().empty());
}

TEST_CASE_FIXTURE(DeviceFixture, "misuse is an error that never reaches the driver") {
  const auto add = adder();
  const auto heap = heap_of(count_from(0, kGroupSize));
  const auto parameters = parameters_of({0, 0, 0, 0, 1});
  bind({heap.get()});
  const auto refused = [](std::string_view reason, const auto& action) {
    check_fails(ErrorCode::internal, reason, action);
  };
  run([&](CommandList& list) {
    refused("unaligned", [&] { list.dispatch(*add, {parameters.get(), 16}, 1, 1); });
    refused("leaves", [&] { list.dispatch(*add, {parameters.get(), kParameterAlignment}, 1, 1); });
    refused("groups", [&] { list.dispatch(*add, {parameters.get()}, kMaxGroupsPerAxis + 1, 1); });
    refused("cannot hold", [&] { list.dispatch(*add, {heap.get()}, 1, 1); });
    refused("one buffer", [&] { list.copy({heap.get(), 4}, {heap.get()}, 4); });
    refused("upload", [&] { list.copy({parameters.get()}, {heap.get()}, 4); });
    refused("leaves", [&] { list.copy({heap.get(), 1}, {parameters.get()}, kGroupBytes); });
    refused("timestamps", [&] { list.timestamp(); });
    refused("before its end", [&] { submit(list); });
    refused("never issued", [&] { device->wait(device->completed() + 1); });
    list.dispatch(*add, {parameters.get()}, 1, 1);
  });
  CHECK(contents_of(*heap) == count_from(1, kGroupSize));
}

TEST_CASE_FIXTURE(DeviceFixture, "a forked child gets an error instead of a hang") {
  const auto list = record([](CommandList&) {});
  const pid_t child = fork();
  if (child == 0) {
    try {
      submit(*list);
    } catch (const Error& error) {
      _exit(static_cast<int>(error.code()));
    }
    _exit(0);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(WEXITSTATUS(status) == static_cast<int>(ErrorCode::failed_precondition));
}

TEST_SUITE_END();

}  // namespace tfdml
