#include "plugin/profiler.h"

#include <map>
#include <set>
#include <utility>

#include "plugin/proto.h"
#include "runtime/trace.h"

namespace tfdml {
namespace {

// Field numbers from xplane.proto.
constexpr uint32_t kPlane = 1;
enum NamedField : uint8_t { kId = 1, kName = 2 };
enum PlaneField : uint8_t { kLine = 3, kEventNames = 4, kStatNames = 5 };
enum LineField : uint8_t { kStartNanoseconds = 3, kEvent = 4 };
enum EventField : uint8_t { kOffsetPicoseconds = 2, kPicoseconds = 3, kStat = 4 };
constexpr uint32_t kStatText = 7;  // A number in the table of the stats' names.
enum MapField : uint8_t { kKey = 1, kValue = 2 };

using Events = std::vector<const Trace::Event*>;

// One GPU's timeline, in the form that TensorBoard knows from CUDA.
class PlaneWriter {
 public:
  explicit PlaneWriter(const Trace& trace) : texts_(trace.texts.size() + 1) {
    for (const auto& [text, number] : trace.texts) {
      texts_[number] = text;
    }
    grid_stat_ = add_text("kernel_details");
    main_op_stat_ = add_text("tf_op");
    all_ops_stat_ = add_text("fused_ops");
  }

  std::string write(int gpu, const Events& events) {
    std::string message;
    protozero::pbf_writer plane(message);
    plane.add_int64(kId, gpu);
    plane.add_string(kName, cat("/device:GPU:", gpu));
    write_line({plane, kLine}, events);
    write_names(plane, kEventNames, event_names_);
    write_names(plane, kStatNames, stat_names_);
    return message;
  }

 private:
  Trace::Text add_text(std::string_view text) {
    texts_.push_back(text);
    return std::ssize(texts_) - 1;
  }

  void write_line(protozero::pbf_writer line, const Events& events) {
    const int64_t start = events.front()->start_nanoseconds;
    line.add_int64(kId, 1);
    line.add_string(kName, "Stream #1(Compute)");
    line.add_int64(kStartNanoseconds, start);
    for (const Trace::Event* event : events) {
      protozero::pbf_writer entry(line, kEvent);
      entry.add_int64(kId, event->label);
      entry.add_int64(kOffsetPicoseconds, (event->start_nanoseconds - start) * 1000);
      entry.add_int64(kPicoseconds, static_cast<int64_t>(event->seconds * 1e12));
      event_names_.insert(event->label);
      write_stat(entry, grid_stat_, event->grid);
      write_stat(entry, main_op_stat_, event->main_op);
      write_stat(entry, all_ops_stat_, event->all_ops);
    }
  }

  void write_stat(protozero::pbf_writer& event, Trace::Text name, Trace::Text value) {
    if (value != 0) {
      protozero::pbf_writer stat(event, kStat);
      stat.add_int64(kId, name);
      stat.add_int64(kStatText, value);
      stat_names_.insert({name, value});
    }
  }

  void write_names(protozero::pbf_writer& plane, PlaneField field,
                   const std::set<Trace::Text>& numbers) const {
    for (const Trace::Text number : numbers) {
      protozero::pbf_writer entry(plane, field);
      entry.add_int64(kKey, number);
      protozero::pbf_writer metadata(entry, kValue);
      metadata.add_int64(kId, number);
      metadata.add_string(kName, texts_[number].data(), texts_[number].size());
    }
  }

  std::vector<std::string_view> texts_;
  Trace::Text grid_stat_;
  Trace::Text main_op_stat_;
  Trace::Text all_ops_stat_;
  std::set<Trace::Text> event_names_;
  std::set<Trace::Text> stat_names_;
};

std::string as_xspace(const Trace& trace) {
  std::map<int, Events> by_gpu;
  for (const Trace::Event& event : trace.events) {
    by_gpu[event.gpu].push_back(&event);
  }
  std::string space;
  protozero::pbf_writer writer(space);
  for (const auto& [gpu, events] : by_gpu) {
    writer.add_message(kPlane, PlaneWriter(trace).write(gpu, events));
  }
  return space;
}

// From the end of a profile until it is collected. TensorFlow runs one profile at a time.
std::string& finished_profile() {
  static auto* const profile = new std::string();
  return *profile;
}

void start(const TP_Profiler* /*profiler*/, TF_Status* status) {
  report_to(status, start_trace);
}

void stop(const TP_Profiler* /*profiler*/, TF_Status* status) {
  report_to(status, [] { finished_profile() = as_xspace(stop_trace()); });
}

// The first call, without a buffer, asks for the size.
void collect(const TP_Profiler* /*profiler*/, uint8_t* buffer, size_t* bytes,
             TF_Status* /*status*/) {
  if (buffer == nullptr) {
    *bytes = finished_profile().size();
    return;
  }
  const std::string profile = std::exchange(finished_profile(), {});
  profile.copy(reinterpret_cast<char*>(buffer), *bytes);
}

}  // namespace

void describe_profiler(TF_ProfilerRegistrationParams& params, bool active) {
  constexpr auto kNothingToDo = [](auto... /*arguments*/) {};
  params.destroy_profiler = kNothingToDo;
  params.destroy_profiler_fns = kNothingToDo;
  TP_ProfilerFns& functions = *params.profiler_fns;
  if (active) {
    functions.start = start;
    functions.stop = stop;
    functions.collect_data_xspace = collect;
    return;
  }
  functions.start = kNothingToDo;
  functions.stop = kNothingToDo;
  functions.collect_data_xspace = [](const TP_Profiler* /*profiler*/, uint8_t* /*buffer*/,
                                     size_t* bytes, TF_Status* /*status*/) { *bytes = 0; };
}

}  // namespace tfdml
