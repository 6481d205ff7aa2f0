#include "plugin/platform.h"

#include <mutex>

#include "base/log.h"
#include "device/os.h"
#include "plugin/python_loader.h"
#include "plugin/stream_executor.h"

namespace tfdml {
namespace {

std::string survey_findings() {
  const AdapterSurvey& survey = survey_adapters();
  std::vector<std::string> reasons;
  if (!survey.problem.empty()) {
    reasons.push_back(survey.problem);
  }
  for (const Adapter& adapter : survey.adapters) {
    reasons.push_back(cat(adapter.name, ": ", adapter.rejection));
  }
  return reasons.empty() ? "the system lists no adapter" : join(reasons, "; ");
}

void explain_missing_gpu() {
  // To wait for Python's lock while TensorFlow holds its own could deadlock.
  const std::string outdated = holds_python_lock() ? call_python_loader("outdated_parts") : "";
  log_line(without_gpu(cat(outdated, outdated.empty() ? "" : "; ", survey_findings())));
}

// A child whose parent had only listed the devices can still compute, on the CPU.
void explain_fork() {
  log_line(
      "offering no GPU to a process that was forked after the devices were listed; start workers "
      "with multiprocessing's \"spawn\" method");
}

// Adapters are first looked at here, which tfdml.adjustments.devices puts off until after the
// import, so a process may fork before it uses them.
void count_devices(const SP_Platform* /*platform*/, int* count, TF_Status* status) {
  *count = 0;
  report_to(status, [&] {
    *count = static_cast<int>(visible_adapters().size());
    if (*count > 0 && os::is_forked_child()) {
      *count = 0;
      static std::once_flag once;
      std::call_once(once, explain_fork);
    } else if (*count == 0) {
      static std::once_flag once;
      std::call_once(once, explain_missing_gpu);
    }
  });
}

void create_device(const SP_Platform* /*platform*/, SE_CreateDeviceParams* params,
                   TF_Status* status) {
  report_to(status, [&] {
    Gpu& gpu = Gpu::get(params->ordinal);
    params->device->struct_size = SP_DEVICE_STRUCT_SIZE;
    params->device->ordinal = params->ordinal;
    params->device->device_handle = &gpu;
    params->device->hardware_name = gpu.adapter().name.c_str();
  });
}

}  // namespace

std::string without_gpu(std::string_view cause) {
  return cat("offering no GPU: ", cause, ". Run `tfdml preflight` for the fix.");
}

void describe_platform(SE_PlatformRegistrationParams& params, bool active) {
  constexpr auto kNothingToDo = [](auto... /*arguments*/) {};
  params.platform->use_bfc_allocator = 1;
  params.platform->force_memory_growth = 1;
  params.destroy_platform = kNothingToDo;
  params.destroy_platform_fns = kNothingToDo;

  SP_PlatformFns& functions = *params.platform_fns;
  functions.get_device_count = count_devices;
  if (active) {
    // TensorFlow is usually loaded by the main thread, while any thread may open the GPU.
    os::before_exit(Gpu::close_all);
  } else {
    functions.get_device_count = [](const SP_Platform* /*platform*/, int* count,
                                    TF_Status* /*status*/) { *count = 0; };
  }
  functions.create_device = create_device;
  functions.destroy_device = kNothingToDo;
  functions.create_device_fns = [](const SP_Platform* /*platform*/,
                                   SE_CreateDeviceFnsParams* device, TF_Status* /*status*/) {
    device->device_fns->struct_size = SP_DEVICE_FNS_STRUCT_SIZE;
  };
  functions.destroy_device_fns = kNothingToDo;
  functions.create_stream_executor =
      [](const SP_Platform* /*platform*/, SE_CreateStreamExecutorParams* executor,
         TF_Status* /*status*/) { describe_stream_executor(*executor->stream_executor); };
  functions.destroy_stream_executor = kNothingToDo;
  functions.create_timer_fns = [](const SP_Platform* /*platform*/, SP_TimerFns* timer,
                                  TF_Status* /*status*/) {
    timer->nanoseconds = [](SP_Timer /*timer*/) -> uint64_t { return 0; };
  };
  functions.destroy_timer_fns = kNothingToDo;
}

}  // namespace tfdml
