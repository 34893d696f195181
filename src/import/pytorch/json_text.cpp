#include "import/pytorch/json_text.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/text.h"

namespace wg::import {
namespace {

constexpr size_t longest_string = size_t{16} << 20;
constexpr size_t lookahead = 256;

// Takes the spaces and the letter after them off the front. 0 if there is none.
char take_letter(std::string_view& bytes) {
  while (!bytes.empty() && is_json_space(bytes.front())) bytes.remove_prefix(1);
  if (bytes.empty()) return 0;
  const char letter = bytes.front();
  bytes.remove_prefix(1);
  return letter;
}

bool is_any_of(char letter, std::string_view letters) {
  return letter == 0 || letters.find(letter) != std::string_view::npos;
}

// Whether valid JSON could go on with `rest` after a string in that place.
bool may_follow(JsonPlace place, std::string_view rest) {
  const char next = take_letter(rest);
  if (place != JsonPlace::member) return is_any_of(next, place == JsonPlace::key ? ":" : ",]");
  if (next == '}') return is_any_of(take_letter(rest), ",]}");
  if (next != ',') return next == 0;
  if (const char start = take_letter(rest); start != '"') return is_any_of(start, "}");
  size_t end = 0;
  while (end < rest.size() && rest[end] != '"') end += rest[end] == '\\' ? 2 : 1;
  rest.remove_prefix(std::min(end + 1, rest.size()));
  return is_any_of(take_letter(rest), ":");
}

// Whether what follows a backslash and a quote could not be within a string, as after "C:\data\".
bool must_follow(std::string_view rest) {
  if (rest.starts_with('\n') || rest.starts_with("\r\n")) return is_any_of(take_letter(rest), "}]");
  if (take_letter(rest) != ',') return false;
  if (take_letter(rest) != '"' || rest.empty()) return false;
  return std::isalpha(static_cast<unsigned char>(rest.front())) != 0 &&
         rest.substr(std::min(rest.find('"'), rest.size())).starts_with("\":");
}

std::optional<uint32_t> code_unit_at(std::string_view text, size_t index) {
  uint32_t unit = 0;
  if (index + 6 > text.size() || !text.substr(index).starts_with("\\u")) return std::nullopt;
  const char* end = text.data() + index + 6;
  return std::from_chars(end - 4, end, unit, 16).ptr == end ? std::optional(unit) : std::nullopt;
}

void append_utf8(std::string& text, uint32_t code) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(more == 0 ? code : (0xff80U >> more) | code >> (6 * more));
  for (int shift = 6 * (more - 1); shift >= 0; shift -= 6) text += static_cast<char>(0x80 | (code >> shift & 0x3f));
}

// One backslash that is no escape shows that none is. So does a Python frame such as "torch\nn\functional.py(9): relu".
void resolve_escapes(std::string& text) {
  constexpr std::string_view escapes = "\"\\/bfnrt", meanings = "\"\\/\b\f\n\r\t";
  const auto has = [&](std::string_view part) { return base::contains(text, part); };
  if (has(".py(") && !has("\\\\") && !has("\\u") && !has("\\/") && !has("\\\"")) return;
  std::string resolved;
  for (size_t index = 0; index < text.size(); ++index) {
    if (text[index] != '\\') {
      resolved += text[index];
    } else if (auto code = code_unit_at(text, index)) {
      index += 5;
      if (const auto low = code_unit_at(text, index + 1); *code >> 10 == 0x36 && low && *low >> 10 == 0x37) {
        code = 0x10000 + ((*code & 0x3ff) << 10 | (*low & 0x3ff));
        index += 6;
      }
      // Half of a pair has no UTF-8.
      append_utf8(resolved, *code >> 11 == 0x1b ? 0xfffd : *code);
    } else if (++index < text.size() && escapes.find(text[index]) != std::string_view::npos) {
      resolved += meanings[escapes.find(text[index])];
    } else {
      return;
    }
  }
  text = std::move(resolved);
}

bool ends_between_events(std::string_view text) {
  for (const char wanted : {'{', ','}) {
    while (!text.empty() && is_json_space(text.back())) text.remove_suffix(1);
    if (!text.ends_with(wanted)) return false;
    text.remove_suffix(1);
  }
  return true;
}

}  // namespace

bool starts_as_event(std::string_view bytes) {
  return bytes.starts_with("\"ph\":") || bytes.starts_with("\"name\":") || bytes.starts_with("\"cat\":");
}

void read_json_string(Input& input, JsonPlace place, std::string& text) {
  text.clear();
  bool has_backslash = false;
  for (;;) {
    const std::string_view bytes = input.buffered();
    if (bytes.empty() || text.size() > longest_string) throw BadJson{};
    const size_t plain =
        std::ranges::find_if(bytes, [](char letter) { return letter == '"' || letter == '\\'; }) - bytes.begin();
    text.append(bytes.data(), plain);
    input.take(plain);
    if (plain == bytes.size()) continue;
    const std::string_view rest = input.ahead(lookahead).substr(0, lookahead);
    size_t kept = 1;
    if (rest.front() == '"') {
      if (starts_as_event(rest) && ends_between_events(text)) throw BadJson{true};
      if (may_follow(place, rest.substr(1))) break;
    } else {
      has_backslash = true;
      if (rest.size() > 1 && !(rest[1] == '"' && must_follow(rest.substr(2)))) kept = 2;
    }
    text.append(rest.data(), kept);
    input.take(kept);
  }
  input.take(1);
  if (has_backslash) resolve_escapes(text);
}

}  // namespace wg::import
