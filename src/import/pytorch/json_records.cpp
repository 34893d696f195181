#include "import/pytorch/json_records.h"

#include <algorithm>
#include <utility>

#include "base/format.h"
#include "import/pytorch/json_text.h"

namespace wg::import {
namespace {

constexpr size_t deepest_nesting = 64;
// Past these, an object's further values are of no use here: they are tensors' shapes and the like.
constexpr size_t most_values = 512;
constexpr size_t longest_path = 256;
constexpr size_t longest_value = size_t{64} << 10;
constexpr std::string_view events_name = "traceEvents";

class JsonWalker {
 public:
  using Visit = std::function<void(std::string_view, const JsonRecord&)>;

  JsonWalker(Input& input, const Visit& visit, JsonOutcome& outcome)
      : input_(input), visit_(visit), outcome_(outcome) {}

  // Throws BadJson if it cannot reach the end.
  void read() {
    if (take('[')) {
      // A line of a log may start with a bracket too.
      if (peek() != '{' && peek() != ']') throw BadJson{};
      read_events(false);
    } else {
      expect('{');
      while (!take('}')) read_outer_member();
    }
    if (peek() != end_of_file) throw BadJson{};
  }

 private:
  static constexpr int end_of_file = -1;

  // The next letter that is not a space.
  int peek() {
    for (std::string_view bytes; !(bytes = input_.buffered()).empty();) {
      const auto* letter = std::ranges::find_if_not(bytes, is_json_space);
      input_.take(letter - bytes.begin());
      if (letter != bytes.end()) return static_cast<unsigned char>(*letter);
    }
    return end_of_file;
  }
  bool take(char letter) {
    if (peek() != letter) return false;
    input_.take(1);
    return true;
  }
  void expect(char letter) {
    if (!take(letter)) throw BadJson{};
  }
  void expect_comma_or(char end) {
    if (!take(',') && peek() != end) throw BadJson{};
  }
  std::string_view ahead() { return peek() == end_of_file ? "" : input_.ahead(32); }

  void read_key() {
    expect('"');
    read_json_string(input_, JsonPlace::key, text_);
    expect(':');
    path_.append(text_, 0, longest_path);
  }

  void read_outer_member() try {
    path_.clear();
    read_key();
    const std::string name = path_;
    outcome_.has_events |= name == events_name;
    if (!take('[')) {
      read_value(outcome_.rest, JsonPlace::member, 1);
    } else if (name == events_name) {
      read_events(false);
    } else {
      for (; !take(']'); expect_comma_or(']')) {
        take('{') ? read_record(name) : read_value(outcome_.rest, JsonPlace::element, 2);
      }
    }
    expect_comma_or('}');
  } catch (const BadJson& error) {
    // What stands before the events matters less than they do.
    if (std::exchange(has_read_events_, true) || !(error.is_at_event || find_event())) throw;
    read_events(true);
    expect_comma_or('}');
  }

  // From after the list's bracket, or after the brace of one of its events.
  void read_events(bool is_in_event) {
    has_read_events_ = true;
    for (bool is_lost = false;;) try {
        if (!std::exchange(is_in_event, false)) {
          while (take(',')) {
          }
          if (take(']')) return;
          expect('{');
        }
        read_record(events_name);
        is_lost &= record_.get("ph").empty();
      } catch (const BadJson& error) {
        is_in_event = error.is_at_event || find_event();
        if (!is_in_event && peek() == end_of_file) throw;
        if (!std::exchange(is_lost, true)) ++outcome_.bad_events;
        if (!is_in_event) return;
      }
  }

  // Moves past the brace of the next event. False if the list or the file ends first; the list's bracket is then taken.
  bool find_event() {
    for (int before = 0, letter = 0; (letter = peek()) != end_of_file; before = letter) {
      input_.take(1);
      if (letter == '{' && before != ':' && starts_as_event(ahead())) return true;
      if (letter == ']' && before == '}' && has_read_events_ && is_after_events()) return false;
    }
    return false;
  }

  bool is_after_events() {
    std::string rest(input_.ahead(64).substr(0, 64));
    std::erase_if(rest, is_json_space);
    return rest == "}" || rest.starts_with(",\"traceName\"") || rest.starts_with(",\"displayTimeUnit\"") ||
           rest.starts_with(",\"baseTimeNanoseconds\"");
  }

  void read_record(std::string_view list) {
    record_.clear();
    path_.clear();
    read_members(record_, 3);
    visit_(list, record_);
  }

  // From after the brace.
  void read_members(JsonRecord& record, size_t depth) {
    const size_t outer = path_.size();
    for (; !take('}'); expect_comma_or('}')) {
      if (outer > 0) path_ += '.';
      read_key();
      read_value(record, JsonPlace::member, depth);
      path_.resize(outer);
    }
  }

  void read_value(JsonRecord& record, JsonPlace place, size_t depth) {
    if (depth > deepest_nesting) throw BadJson{};
    if (take('{')) {
      if (depth > 2 && ahead().starts_with("\"ph\":")) throw BadJson{true};
      return read_members(record, depth + 1);
    }
    if (take('[')) {
      for (; !take(']'); expect_comma_or(']')) read_value(record, JsonPlace::element, depth + 1);
      return;
    }
    take('"') ? read_json_string(input_, place, text_) : read_word();
    record.add(path_, std::string_view(text_).substr(0, longest_value));
  }

  // A number, which stays text because a double cannot hold a time since 1970 to the nanosecond; or a word such as inf.
  // PyTorch leaves some values out altogether.
  void read_word() {
    const std::string_view bytes = input_.ahead(longest_path).substr(0, longest_path);
    const auto* end = std::ranges::find_if(bytes, [](char letter) {
      return letter == ',' || letter == '}' || letter == ']' || letter == '"' || letter == '{' || is_json_space(letter);
    });
    text_.assign(bytes.begin(), end);
    input_.take(text_.size());
  }

  Input& input_;
  const Visit& visit_;
  JsonOutcome& outcome_;
  bool has_read_events_ = false;
  std::string path_;
  std::string text_;
  JsonRecord record_;
};

}  // namespace

std::string_view JsonRecord::get(std::string_view path, size_t index) const {
  for (const Field& field : fields()) {
    if (field.path == path && index-- == 0) return field.value;
  }
  return {};
}

void JsonRecord::add(std::string_view path, std::string_view value) {
  // Of a list, the three sizes of a grid are the most that is wanted.
  if (size_ == most_values || (size_ >= 3 && fields_[size_ - 3].path == path)) return;
  if (size_ == fields_.size()) fields_.emplace_back();
  fields_[size_].path = path;
  fields_[size_++].value = value;
}

JsonOutcome read_json_records(Input& input, const std::function<void(std::string_view, const JsonRecord&)>& visit) {
  JsonOutcome outcome;
  try {
    JsonWalker(input, visit, outcome).read();
  } catch (const BadJson&) {
    outcome.problem =
        format("it is {} at byte {}", input.buffered().empty() ? "cut short" : "not valid JSON", input.position());
  }
  if (!input.problem().empty()) outcome.problem = input.problem();
  return outcome;
}

}  // namespace wg::import
