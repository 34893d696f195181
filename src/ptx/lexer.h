#pragma once

#include <string>
#include <string_view>

#include "ptx/error.h"

namespace wg::ptx {

enum class TokenKind : uint8_t {
  end,
  word,       // With its suffixes: "ld.shared::cta.f32", "%tid.x".
  directive,  // ".reg"
  number,
  string,  // With its quotes.
  punctuation,
};

struct Token {
  TokenKind kind = TokenKind::end;
  std::string_view text;
  Place place;
};

// Tokens on demand, with one of lookahead.
class Lexer {
 public:
  explicit Lexer(std::string_view text, Place start = {});

  const Token& peek() const { return next_; }
  bool at(TokenKind kind) const { return next_.kind == kind; }
  bool at(std::string_view text) const { return next_.text == text; }

  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view expect(TokenKind kind, std::string_view description);

  // At "{": moves past the matching "}" without making tokens, and returns the text with both braces.
  std::string_view skip_braces();
  void skip_past(std::string_view text);

  [[noreturn]] void fail(const std::string& message) const;
  [[noreturn]] void fail_expecting(std::string_view description) const;

 private:
  char char_at(size_t position) const { return position < text_.size() ? text_[position] : '\0'; }
  Place place() const;
  void step();
  bool skip_comment();
  void scan_string();
  void scan_name(bool with_dots);
  void scan_number();
  void advance();

  std::string_view text_;
  size_t position_ = 0;
  uint32_t line_;
  int64_t line_start_;
  Token next_;
};

}  // namespace wg::ptx
