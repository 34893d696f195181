// One command's options. This keeps CLI11, which is slow to compile, in one file.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace CLI {
class App;
}

namespace wg::cli {

class CommandLine {
 public:
  CommandLine(const std::string& command, const std::string& summary, std::vector<std::string> words);
  ~CommandLine();

  // `names` is as in "-o,--output", and `value_name` as in "FILE". Targets must live until parse() returns.
  void flag(const std::string& names, bool& target, const std::string& help);
  void option(const std::string& names, const std::string& value_name, std::string& target, const std::string& help);
  void option(const std::string& names, const std::string& value_name, uint64_t& target, const std::string& help);
  void seconds(const std::string& names, std::optional<double>& target, const std::string& help);
  // Separated by commas, or given several times.
  void list(const std::string& names, std::vector<std::string>& target, const std::string& help);
  void choice(const std::string& names, const std::vector<std::string>& choices, std::string& target,
              const std::string& help);
  void operand(const std::string& name, std::string& target, const std::string& help);
  // All words from the first that is not an option, or those after "--".
  void program(std::vector<std::string>& target);
  void footer(const std::string& text);

  // False if help was asked for and has been printed. Throws std::invalid_argument for wrong usage.
  [[nodiscard]] bool parse();

  // The options that were given, by their long names, with their values as text.
  std::vector<std::pair<std::string, std::string>> given() const;

 private:
  std::unique_ptr<CLI::App> app_;
  std::vector<std::string> words_;
  std::vector<std::string>* program_ = nullptr;
};

}  // namespace wg::cli
