#include "record/secrets.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/text.h"
#include "platform/self.h"

namespace wg::record {
namespace {

constexpr std::string_view mask = "***";
constexpr std::string_view blanks = " \t\r\n";
// Between an option and its value, a line may be continued.
constexpr std::string_view gaps = " \t\r\n\\";
constexpr std::string_view quotes = "'\"";
constexpr size_t npos = std::string_view::npos;

// Anywhere in a name that has lost its case and separators.
constexpr auto secret_stems = std::to_array<std::string_view>(
    {"password", "passwd", "passphrase", "secret", "credential", "apikey", "accesskey", "privatekey", "authorization"});
// At the end of a name. These also name ordinary things, as in --sort-key.
constexpr auto secret_endings = std::to_array<std::string_view>(
    {"token", "key", "pass", "pwd", "pw", "auth", "bearer", "cookie", "jwt", "pat", "sig", "signature", "webhook"});
// Of those, the ones that are also written without a separator, as in DBPASS, and words that only look so.
constexpr auto joined_endings = std::to_array<std::string_view>({"token", "key", "pass", "pwd"});
constexpr auto ordinary_words = std::to_array<std::string_view>({"bypass", "compass", "hotkey", "monkey"});
// Such a value says where a secret is kept.
constexpr auto place_endings = std::to_array<std::string_view>({"file", "path", "dir"});
constexpr auto token_prefixes =
    std::to_array<std::string_view>({"sk-", "sk_live_", "hf_", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xoxb-",
                                     "xoxp-", "nvapi-", "AKIA", "ASIA", "AIza", "eyJ"});
constexpr size_t shortest_token = 20;
constexpr size_t shortest_variable_value = 8;
constexpr size_t longest_credentials = 4096;

bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_alphanumeric(char letter) { return is_lower(letter) || is_upper(letter) || is_digit(letter); }
bool is_in_name(char letter) { return is_alphanumeric(letter) || letter == '-' || letter == '_' || letter == '.'; }

bool is_secret(std::string_view name, std::string_view value) {
  std::string plain;
  size_t last_part = 0;
  for (size_t index = 0; index < name.size(); ++index) {
    const char letter = name[index], before = index == 0 ? '-' : name[index - 1];
    if (!is_lower(letter) && !is_upper(letter)) continue;
    if (!is_alphanumeric(before) || (is_lower(before) && is_upper(letter))) last_part = plain.size();
    plain += is_upper(letter) ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  const std::string_view ending = std::string_view(plain).substr(last_part);
  if (value.empty() || std::ranges::count(place_endings, ending) > 0) return false;
  if (std::ranges::any_of(secret_stems, [&](auto stem) { return plain.find(stem) != npos; })) return true;
  // A small number is a setting, as in --pass 2.
  if (value.size() <= 5 && std::ranges::all_of(value, is_digit)) return false;
  if (ending == "user" || name == "-u") return value.find(':') != npos;
  return std::ranges::count(secret_endings, ending) > 0 ||
         (std::ranges::count(ordinary_words, ending) == 0 &&
          std::ranges::any_of(joined_endings, [&](auto joined) { return ending.ends_with(joined); }));
}

// Whether the word after `option` is its secret value, and not the next option.
bool is_secret_after(std::string_view option, std::string_view word) {
  return option.starts_with('-') && std::ranges::all_of(option, is_in_name) && !word.starts_with("--") &&
         !(word.size() == 2 && word.front() == '-') && is_secret(option, word);
}

// File names have the same prefixes, as in hf_model_weights_final, but no long run of mixed letters and digits.
bool is_token(std::string_view word) {
  if (std::ranges::none_of(token_prefixes, [&](auto prefix) { return word.starts_with(prefix); })) return false;
  size_t run = 0, longest = 0;
  for (const char letter : word) longest = std::max(longest, run = is_alphanumeric(letter) ? run + 1 : 0);
  return word.size() >= shortest_token && longest >= 12;
}

// Of "user:password" in `rest`, which follows "://". A password is not always escaped, so it may hold / or @.
size_t credentials_length(std::string_view rest) {
  rest = rest.substr(0, longest_credentials);
  rest = rest.substr(0, rest.find_first_of(blanks));
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
  const size_t at = (authority.find(':') != npos ? rest : authority).rfind('@');
  return at == npos ? 0 : at;
}

class Masker {
 public:
  // In one word of a command, a value that follows only names, as in --env=NAME=, lasts to the end, whatever it holds.
  Masker(std::string_view text, bool is_one_word) : rest_(text), is_one_word_(is_one_word) {}

  std::string masked() {
    while (!rest_.empty()) {
      if (rest_.starts_with("://")) {
        keep(3);
        hide(credentials_length(rest_));
      } else if (is_in_name(rest_.front())) {
        read_name();
      } else {
        keep(1);
      }
    }
    return result_;
  }

 private:
  void read_name() {
    const std::string_view name = rest_.substr(0, std::ranges::find_if_not(rest_, is_in_name) - rest_.begin());
    const char before = result_.empty() ? '\0' : result_.back();
    is_one_word_ &= result_.empty() || before == '=' || before == '+';
    if (is_token(name)) return hide(name.size());
    keep(name.size());
    if (rest_.starts_with("://")) return;
    // The quote closes a key of JSON or Python.
    const bool is_quoted = quotes.find(before) != npos;
    const size_t after_name = rest_.find_first_not_of('\\');
    const bool is_key = is_quoted && after_name != npos && rest_[after_name] == before;
    const size_t separator = rest_.find_first_not_of(gaps, is_key ? after_name + 1 : 0);
    if (separator == npos) return;
    const bool has_colon = rest_[separator] == ':', is_assigned = has_colon || rest_[separator] == '=';
    const size_t start = is_assigned ? rest_.find_first_not_of(blanks, separator + 1) : separator;
    if (start == 0 || start == npos) return;
    const std::string_view ahead = rest_.substr(start, longest_credentials);
    const std::string_view sample = ahead.substr(0, value_length(ahead));
    // As in -ume:password, and me:password@tcp(host). An image's digest is none.
    const size_t at = has_colon && start == 1 ? sample.rfind('@') : npos;
    const bool is_login = has_colon && name.starts_with("-u");
    if (!(is_assigned ? is_login || is_secret(name, sample) : is_secret_after(name, sample) || name == "Bearer")) {
      if (at == npos || sample.substr(at).starts_with("@sha256:")) return;
      keep(start);
      return hide(at);
    }
    keep(start);
    // A header's value has several words.
    const bool is_header = has_colon && !is_key && start > separator + 1;
    hide(is_one_word_                          ? rest_.size()
         : is_quoted && is_assigned && !is_key ? rest_.find(before)
         : is_header                           ? rest_.find_first_of("\r\n'\"")
                                               : value_length(rest_));
  }

  static size_t value_length(std::string_view text) {
    size_t end = 0;
    while (end < text.size() && std::string_view(" \t\r\n&;").find(text[end]) == npos) {
      if (quotes.find(text[end]) != npos) {
        end = std::min(text.find(text[end], end + 1), text.size());
        if (end + 1 < text.size() && (text[end + 1] == ',' || text[end + 1] == '}')) return end + 1;
      }
      end += end < text.size() && text[end] == '\\' ? 2 : 1;
    }
    return std::min(end, text.size());
  }

  void keep(size_t size) {
    result_ += rest_.substr(0, size);
    rest_.remove_prefix(size);
  }

  void hide(size_t size) {
    if (size > 0) result_ += mask;
    rest_.remove_prefix(std::min(size, rest_.size()));
  }

  std::string_view rest_;
  bool is_one_word_;
  std::string result_;
};

// A shell has already put them in, as with ./app $HF_TOKEN.
void mask_variables(std::span<std::string> words, const std::map<std::string, std::string>& variables) {
  for (const auto& [name, value] : variables) {
    // A path, such as that in PWD, is no secret.
    if (value.size() < shortest_variable_value || value.starts_with('/') || !is_secret(name, value)) continue;
    for (std::string& word : words) word = base::replaced(word, value, mask);
  }
}

}  // namespace

std::vector<std::string> without_secrets(std::vector<std::string> words,
                                         const std::map<std::string, std::string>& recorded) {
  std::string before;
  for (std::string& word : words) {
    const bool is_script = before == "-c" || before == "-lc" || before == "-ec";
    std::string masked = is_secret_after(before, word) ? std::string(mask) : Masker(word, !is_script).masked();
    before = std::exchange(word, std::move(masked));
  }
  mask_variables(words, platform::environment());
  mask_variables(words, recorded);
  return words;
}

std::string line_without_secrets(std::string_view line) { return Masker(line, false).masked(); }

}  // namespace wg::record
