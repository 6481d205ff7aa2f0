#pragma once

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <string_view>

namespace tfdml {

inline protozero::pbf_reader read_message(std::string_view bytes) {
  return {bytes.data(), bytes.size()};
}

inline std::string_view read_bytes(protozero::pbf_reader& reader) {
  const protozero::data_view view = reader.get_view();
  return {view.data(), view.size()};
}

}  // namespace tfdml
