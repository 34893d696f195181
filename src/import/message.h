#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace wg::import {

// The fields of one protobuf message, as views into its bytes. A field of an unexpected type counts as absent.
class Message {
 public:
  explicit Message(std::string_view bytes);  // Throws Unreadable.

  std::optional<int64_t> integer(uint32_t field) const;
  std::string_view bytes(uint32_t field) const;
  bool has(uint32_t field) const;
  std::vector<std::string_view> all(uint32_t field) const;
  Message operator[](uint32_t field) const { return Message(bytes(field)); }

  // The number in a message that holds one value of any type.
  std::optional<double> number() const;

 private:
  struct Field {
    uint32_t number;
    enum { integer, real, bytes } type;
    uint64_t integer_value;
    double real_value;
    std::string_view bytes_value;
  };

  std::vector<Field> fields_;
};

// Visits the bytes of each field with that number, for a message that may have any number of them. Throws Unreadable.
void for_each_field(std::string_view message, uint32_t field, const std::function<void(std::string_view)>& visit);

}  // namespace wg::import
