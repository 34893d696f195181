#include "import/message.h"

#include <algorithm>
#include <protozero/pbf_reader.hpp>

#include "import/import.h"

namespace wg::import {
namespace {

// Far above the metrics of a launch, or the instructions of a kernel.
constexpr size_t most_fields = size_t{4} << 20;
constexpr size_t usual_fields = 24;

}  // namespace

Message::Message(std::string_view bytes) try {
  using Wire = protozero::pbf_wire_type;
  fields_.reserve(std::min(bytes.size() / 2, usual_fields));
  for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
    if (fields_.size() == most_fields) throw Unreadable("a record has over 4 million fields");
    Field& field = fields_.emplace_back(Field{reader.tag(), Field::real});
    switch (reader.wire_type()) {
      case Wire::fixed64: field.real_value = reader.get_double(); break;
      case Wire::fixed32: field.real_value = reader.get_float(); break;
      case Wire::varint:
        field.type = Field::integer;
        field.integer_value = reader.get_uint64();
        field.real_value = static_cast<double>(field.integer_value);
        break;
      default:
        const protozero::data_view view = reader.get_view();
        field.type = Field::bytes;
        field.bytes_value = {view.data(), view.size()};
    }
  }
} catch (const protozero::exception&) {
  throw Unreadable("a record is corrupt");
}

std::optional<int64_t> Message::integer(uint32_t field) const {
  for (const Field& one : fields_) {
    if (one.number == field && one.type == Field::integer) return static_cast<int64_t>(one.integer_value);
  }
  return std::nullopt;
}

std::string_view Message::bytes(uint32_t field) const {
  for (const Field& one : fields_) {
    if (one.number == field) return one.bytes_value;
  }
  return {};
}

bool Message::has(uint32_t field) const { return std::ranges::count(fields_, field, &Field::number) > 0; }

std::vector<std::string_view> Message::all(uint32_t field) const {
  std::vector<std::string_view> found;
  for (const Field& one : fields_) {
    if (one.number == field && one.type == Field::bytes) found.push_back(one.bytes_value);
  }
  return found;
}

std::optional<double> Message::number() const {
  if (fields_.empty() || fields_.front().type == Field::bytes) return std::nullopt;
  return fields_.front().real_value;
}

void for_each_field(std::string_view message, uint32_t field, const std::function<void(std::string_view)>& visit) try {
  for (protozero::pbf_reader reader(message.data(), message.size());
       reader.next(field, protozero::pbf_wire_type::length_delimited);) {
    const protozero::data_view view = reader.get_view();
    visit({view.data(), view.size()});
  }
} catch (const protozero::exception&) {
  throw Unreadable("a record is corrupt");
}

}  // namespace wg::import
