// Strings in JSON whose writer left quotes, backslashes and control bytes as they were.
#pragma once

#include <string>

#include "import/input.h"

namespace wg::import {

// The text cannot be what it should. If `is_at_event`, the input is just past the brace that opens the next event.
struct BadJson {
  bool is_at_event = false;
};

enum class JsonPlace { key, member, element };

// Reads from after the opening quote to after the closing one. Throws BadJson.
void read_json_string(Input& input, JsonPlace place, std::string& text);

// Whether these bytes, after a brace, start as an event does.
bool starts_as_event(std::string_view bytes);

inline bool is_json_space(char letter) { return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t'; }

}  // namespace wg::import
