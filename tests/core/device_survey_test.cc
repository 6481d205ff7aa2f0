#include "device/survey.h"
#include "support.h"

namespace tfdml {
namespace {

using Names = std::vector<std::string>;

class ListedAdapters final : public Backend {
 public:
  std::vector<Adapter> list_adapters() override {
    return {{.name = "software", .software = true},
            {.name = "fast"},
            {.name = "old"},
            {.name = "broken"},
            {.name = "slow", .integrated = true}};
  }

  std::string find_shortcoming(const Adapter& adapter) override {
    examined.push_back(adapter.name);
    if (adapter.name == "broken") {
      fail(ErrorCode::internal, "no device");
    }
    return adapter.name == "old" ? "too old" : "";
  }

  std::unique_ptr<Device> open(const Adapter& /*adapter*/) override {
    fail(ErrorCode::internal, "a survey must not open devices");
  }

  Names examined;
};

Names names_of(const std::vector<Adapter>& adapters) {
  Names names;
  names.reserve(adapters.size());
  for (const Adapter& adapter : adapters) {
    names.push_back(adapter.name);
  }
  return names;
}

struct SurveyFixture {
  SurveyResult survey(const SurveySettings& settings, Api default_api = Api::d3d12) {
    return run_survey(settings, default_api, [&](Api api) -> Backend& {
      loaded = api;
      return backend;
    });
  }

  Names visible(const std::string& devices) {
    const SurveyResult result = survey({.visible_devices = devices});
    CHECK(result.survey.problem.empty());
    return names_of(result.visible);
  }

  void check_problem(const SurveySettings& settings, std::string_view variable) {
    const SurveyResult result = survey(settings);
    check_contains(result.survey.problem, variable);
    CHECK(result.visible.empty());
  }

  ListedAdapters backend;
  Api loaded{};
};

}  // namespace

TEST_SUITE_BEGIN("survey");

TEST_CASE_FIXTURE(SurveyFixture, "every adapter is listed, with the reason if it is not offered") {
  const auto [listing, offered] = survey({});
  REQUIRE(names_of(listing.adapters) == Names{"fast", "old", "broken", "slow", "software"});
  CHECK(names_of(offered) == Names{"fast", "slow"});
  CHECK(listing.problem.empty());
  CHECK(listing.adapters[0].rejection.empty());
  CHECK(listing.adapters[1].rejection == "too old");
  CHECK(listing.adapters[2].rejection == "no device");
  check_contains(listing.adapters[4].rejection, "TFDML_ALLOW_SOFTWARE");
}

TEST_CASE_FIXTURE(SurveyFixture, "TFDML_ALLOW_SOFTWARE offers software adapters last") {
  CHECK(names_of(survey({.allow_software = "1"}).visible) == Names{"fast", "slow", "software"});
  CHECK(names_of(survey({.allow_software = "0"}).visible) == Names{"fast", "slow"});
  check_problem({.allow_software = "maybe"}, "TFDML_ALLOW_SOFTWARE");
}

TEST_CASE_FIXTURE(SurveyFixture, "TFDML_BACKEND overrides the platform's API") {
  CHECK(survey({}, Api::vulkan).survey.api == Api::vulkan);
  CHECK(loaded == Api::vulkan);
  CHECK(survey({.backend = "d3d12"}, Api::vulkan).survey.api == Api::d3d12);
  CHECK(loaded == Api::d3d12);
  CHECK(survey({.backend = "vulkan"}, Api::d3d12).survey.api == Api::vulkan);
  check_problem({.backend = "cuda"}, "TFDML_BACKEND");
}

TEST_CASE_FIXTURE(SurveyFixture, "DML_VISIBLE_DEVICES picks and orders adapters") {
  CHECK(visible("3,0") == Names{"slow", "fast"});
  CHECK(visible(" 0 , 3") == Names{"fast", "slow"});
  CHECK(visible("1,3,4") == Names{"slow"});
  CHECK(visible("0,-1,3") == Names{"fast"});
  CHECK(visible("-1").empty());
}

TEST_CASE_FIXTURE(SurveyFixture, "a hidden adapter's driver is not started") {
  const SurveyResult result = survey({.visible_devices = "3,4"});
  CHECK(backend.examined == Names{"slow"});
  check_contains(result.survey.adapters[0].rejection, "DML_VISIBLE_DEVICES");
}

TEST_CASE_FIXTURE(SurveyFixture, "a bad DML_VISIBLE_DEVICES is a problem that names it") {
  for (const char* value :
       {"gpu0", "0x1", "0,,3", "0;3", " ", "5", "0,0", "99999999999999999999"}) {
    CAPTURE(value);
    check_problem({.visible_devices = value}, "DML_VISIBLE_DEVICES");
  }
}

TEST_CASE("an API that cannot load is a problem, not an exception") {
  const SurveyResult result = run_survey(
      {}, Api::d3d12, [](Api) -> Backend& { fail(ErrorCode::unavailable, "no library"); });
  CHECK(result.survey.problem == "no library");
  CHECK(result.survey.adapters.empty());
}

TEST_SUITE_END();

}  // namespace tfdml
