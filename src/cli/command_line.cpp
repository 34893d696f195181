#include "cli/command_line.h"
#include "base/text.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iostream>
#include <stdexcept>

namespace wg::cli {
namespace {

// Over thirty years, and far from overflow as nanoseconds.
constexpr double most_seconds = 1e9;

class HelpFormatter : public CLI::Formatter {
 public:
  explicit HelpFormatter(bool takes_program) : takes_program_(takes_program) { column_width(34); }

  std::string make_usage(const CLI::App* app, std::string name) const override {
    return takes_program_ ? "Usage: " + name + " [OPTIONS] [--] PROGRAM [ARGUMENTS]\n"
                          : Formatter::make_usage(app, name);
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_size() == 0 || option->get_positional() ? "" : " " + option->get_option_text();
  }

 private:
  bool takes_program_;
};

// CLI11's own conversion would take "-1" for a huge count, and "010" for eight.
template <class Number>
Number number_in(const std::string& text, const std::string& option, const std::string& expected, Number most) {
  const auto number = base::parse_number<Number>(text);
  if (number && !text.starts_with('-') && *number <= most) return *number;
  throw CLI::ValidationError(option.substr(option.rfind(',') + 1), "'" + text + "' is not " + expected);
}

}  // namespace

CommandLine::CommandLine(const std::string& command, const std::string& summary, std::vector<std::string> words)
    : app_(std::make_unique<CLI::App>(summary, "warpglass " + command)), words_(std::move(words)) {
  app_->set_help_flag("-h,--help", "Print this help");
  app_->option_defaults()->take_last();
}

CommandLine::~CommandLine() = default;

void CommandLine::flag(const std::string& names, bool& target, const std::string& help) {
  app_->add_flag(names, target, help);
}

void CommandLine::option(const std::string& names, const std::string& value_name, std::string& target,
                         const std::string& help) {
  app_->add_option(names, target, help)->option_text(value_name);
}

void CommandLine::option(const std::string& names, const std::string& value_name, uint64_t& target,
                         const std::string& help) {
  const auto store = [names, &target](const std::string& text) {
    target = number_in(text, names, "a whole number", UINT64_MAX);
  };
  app_->add_option_function<std::string>(names, store, help)->option_text(value_name);
}

void CommandLine::seconds(const std::string& names, std::optional<double>& target, const std::string& help) {
  const auto store = [names, &target](const std::string& text) {
    target = number_in(text, names, "a number of seconds", most_seconds);
  };
  app_->add_option_function<std::string>(names, store, help)->option_text("SECONDS");
}

void CommandLine::list(const std::string& names, std::vector<std::string>& target, const std::string& help) {
  app_->add_option(names, target, help)->option_text("LIST")->delimiter(',')->allow_extra_args(false)->take_all();
}

void CommandLine::repeated(const std::string& names, const std::string& value_name, std::vector<std::string>& target,
                           const std::string& help) {
  // CLI11's own lists would take a value in square brackets apart.
  const auto store = [&target](const CLI::results_t& values) {
    target = values;
    return true;
  };
  app_->add_option(names, store, help)->option_text(value_name)->take_all();
}

void CommandLine::choice(const std::string& names, const std::vector<std::string>& choices, std::string& target,
                         const std::string& help) {
  add_choice(
      names, choices, [&](const std::string& word) { target = word; }, help);
}

void CommandLine::yes_or_no(const std::string& names, bool& target, const std::string& help) {
  const auto store = [&](const std::string& word) {
    target = word == "yes" || word == "on" || word == "1" || word == "true";
  };
  add_choice(names, {"yes", "no", "on", "off", "1", "0", "true", "false"}, store, help);
}

void CommandLine::add_choice(const std::string& names, const std::vector<std::string>& choices,
                             const std::function<void(const std::string&)>& take, const std::string& help) {
  app_->add_option_function<std::string>(names, take, help)
      ->check(CLI::IsMember(choices))
      ->option_text(CLI::detail::join(choices, "|"));
}

void CommandLine::operand(const std::string& name, std::string& target, const std::string& help) {
  app_->add_option(name, target, help)->multi_option_policy(CLI::MultiOptionPolicy::Throw);
}

void CommandLine::operands(const std::string& name, std::vector<std::string>& target, const std::string& help) {
  app_->add_option(name, target, help)->take_all();
}

void CommandLine::ignore(const std::string& names, bool takes_value) {
  (takes_value ? app_->add_option(names) : app_->add_flag(names))->group("");
}

void CommandLine::program(std::vector<std::string>& target, bool is_required) {
  needs_program_ = is_required;
  program_ = &target;
  app_->prefix_command();
}

void CommandLine::footer(const std::string& text) { app_->footer(text); }

void CommandLine::spell_out_abbreviations() {
  for (size_t index = 0; index < words_.size() && words_[index].starts_with('-') && words_[index] != "--"; ++index) {
    std::string& word = words_[index];
    const std::string name = word.substr(0, word.find('='));
    const CLI::Option* option = app_->get_option_no_throw(name);
    const auto longer = app_->get_options([&](const CLI::Option* one) {
      return std::ranges::any_of(one->get_lnames(), [&](const auto& full) { return ("--" + full).starts_with(name); });
    });
    // --target-process stands for --target-processes, although --target-processes-filter starts so too.
    const auto starts_all = [&](const CLI::Option* one) {
      return std::ranges::all_of(longer, [&](const CLI::Option* other) {
        return other->get_lnames().front().starts_with(one->get_lnames().front());
      });
    };
    if (const auto meant = std::ranges::find_if(longer, starts_all);
        option == nullptr && name.starts_with("--") && meant != longer.end()) {
      option = *meant;
      word.replace(0, name.size(), "--" + option->get_lnames().front());
    }
    if (option != nullptr && option->get_expected_min() > 0 && word.find('=') == std::string::npos) ++index;
  }
}

void CommandLine::parse_with_defaults(const std::vector<std::pair<std::string, std::string>>& defaults) {
  std::vector<std::string> added;
  for (const auto& [name, value] : defaults) {
    const CLI::Option* option = app_->get_option_no_throw(name);
    if (option != nullptr && option->count() > 0) continue;
    added.push_back(name);
    if (!value.empty()) added.push_back(value);
  }
  words_.insert(words_.begin(), added.begin(), added.end());
  static_cast<void>(parse());
}

bool CommandLine::parse() {
  if (only_describes_) return false;
  if (allows_abbreviations_) spell_out_abbreviations();
  app_->formatter(std::make_shared<HelpFormatter>(program_ != nullptr));
  const auto misuse = [&](const std::string& problem) {
    return std::invalid_argument(problem + " (see " + app_->get_name() + " --help)");
  };
  try {
    app_->parse(std::vector(words_.rbegin(), words_.rend()));
  } catch (const CLI::CallForHelp&) {
    std::cout << app_->help();
    return false;
  } catch (const CLI::ParseError& error) {
    throw misuse(error.what());
  }
  if (program_ == nullptr) return true;
  *program_ = app_->remaining();
  const bool is_marked = !program_->empty() && program_->front() == "--";
  if (is_marked) program_->erase(program_->begin());
  if (program_->empty() && needs_program_) throw misuse("no program was given");
  if (!is_marked && !program_->empty() && program_->front().starts_with('-'))
    throw misuse("unknown option " + program_->front());
  return true;
}

std::vector<std::pair<std::string, std::string>> CommandLine::given() const {
  std::vector<std::pair<std::string, std::string>> options;
  for (const CLI::Option* option : app_->get_options()) {
    if (option->count() > 0 && !option->get_group().empty())
      options.emplace_back(option->get_name(), CLI::detail::join(option->reduced_results(), ","));
  }
  return options;
}

std::vector<std::pair<std::string, std::string>> CommandLine::ignored() const {
  std::vector<std::pair<std::string, std::string>> options;
  for (const CLI::Option* option : app_->get_options()) {
    if (option->count() == 0 || !option->get_group().empty()) continue;
    options.emplace_back("--" + option->get_lnames().front(),
                         option->get_expected_min() > 0 ? option->results().back() : "");
  }
  return options;
}

std::vector<CommandLine::Description> CommandLine::described() const {
  std::vector<Description> options;
  for (const CLI::Option* option : app_->get_options()) {
    if (option->get_group().empty()) continue;
    Description& added = options.emplace_back(Description{{}, option->get_option_text(), option->get_description()});
    for (const std::string& name : option->get_snames()) added.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) added.names.push_back("--" + name);
    if (added.names.empty()) added.names.push_back(option->get_name());
  }
  return options;
}

}  // namespace wg::cli
