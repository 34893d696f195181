// Streams a trace in Chrome's JSON format as flat records, in constant memory. PyTorch does not escape all that it
// should, so this is no strict parser: valid JSON is read as such, and the rest as it was most likely meant.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "import/input.h"

namespace wg::import {

// The plain values in one object, as text, by their paths: "name", "args.stream", and "args.grid" for each element.
class JsonRecord {
 public:
  struct Field {
    std::string path;
    std::string value;
  };

  // The value at this path, or the one after `index` others there. Empty if there is none.
  std::string_view get(std::string_view path, size_t index = 0) const;
  std::span<const Field> fields() const { return {fields_.data(), size_}; }

  void add(std::string_view path, std::string_view value);
  void clear() { size_ = 0; }

 private:
  std::vector<Field> fields_;  // Kept between records, with their strings' memory.
  size_t size_ = 0;
};

struct JsonOutcome {
  JsonRecord rest;          // What stands outside the lists of objects.
  bool has_events = false;  // Whether there is a member "traceEvents".
  uint64_t bad_events = 0;  // Those that were passed over.
  std::string problem;      // Why it stopped early, if it did.
};

// Visits each object in each list that is a member of the outermost object, with that member's name. An outermost list
// counts as "traceEvents".
JsonOutcome read_json_records(Input& input, const std::function<void(std::string_view, const JsonRecord&)>& visit);

}  // namespace wg::import
