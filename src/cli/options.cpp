#include "cli/options.hpp"

#include <boost/program_options.hpp>
#include <deque>
#include <map>
#include <sstream>

#include "core/text.hpp"

namespace tercet::cli {

namespace po = boost::program_options;

struct Options::State {
  static constexpr unsigned help_width = 100;

  po::options_description_easy_init add() {
    return (adds_unlisted ? unlisted : groups.back()).add_options();
  }

  po::options_description all() const {
    po::options_description joined(help_width);
    for (const auto& group : groups) {
      if (!group.options().empty()) joined.add(group);
    }
    return joined;
  }

  void assign_positionals(const std::vector<std::string>& words) const {
    if (words.size() > positionals.size() && remaining == nullptr) {
      throw InputError("unexpected argument {}", excerpt(words[positionals.size()]));
    }
    for (std::size_t i = 0; i < words.size(); ++i) {
      (i < positionals.size() ? *positionals[i] : remaining->emplace_back()) = words[i];
    }
  }

  std::vector<std::string> without_aliases(std::span<const std::string> arguments) const {
    std::vector<std::string> words(arguments.begin(), arguments.end());
    for (std::string& word : words) {
      const auto alias = aliases.find(word.substr(0, 2));
      if (alias != aliases.end()) word.replace(0, 2, alias->second + (word.size() > 2 ? "=" : ""));
    }
    return words;
  }

  static void keep_last_values(po::parsed_options& parsed) {
    std::vector<po::option> kept;
    for (const po::option& option : parsed.options) {
      const auto* known = parsed.description->find_nothrow(option.string_key, false);
      if (option.position_key < 0 && known != nullptr && !known->semantic()->is_composing())
        std::erase_if(kept,
                      [&](const po::option& old) { return old.string_key == option.string_key; });
      kept.push_back(option);
    }
    parsed.options = std::move(kept);
  }

  std::deque<po::options_description> groups;
  po::options_description unlisted;
  bool adds_unlisted = false;
  bool last_value_wins = false;
  std::map<std::string, std::string> aliases;
  std::vector<std::string*> positionals;
  std::vector<std::string>* remaining = nullptr;
  po::variables_map values;
};

Options::Options() : state_(std::make_unique<State>()) { group("Options"); }
Options::~Options() = default;

void Options::group(const std::string& title) {
  state_->groups.emplace_back(title, State::help_width);
  state_->adds_unlisted = false;
}

void Options::unlisted_group() { state_->adds_unlisted = true; }

void Options::flag(const char* name, bool& target, const char* help) {
  state_->add()(name, po::bool_switch(&target), help);
}

void Options::text(const char* name, const char* value_name, std::string& target,
                   const char* help) {
  state_->add()(name, po::value(&target)->value_name(value_name), help);
}

void Options::texts(const char* name, const char* value_name, std::vector<std::string>& target,
                    const char* help) {
  state_->add()(name, po::value(&target)->value_name(value_name)->multitoken()->composing(), help);
}

void Options::optional_texts(const char* name, const char* value_name,
                             std::vector<std::string>& target, const char* help) {
  state_->add()(name, po::value(&target)->value_name(value_name)->multitoken()->zero_tokens(),
                help);
}

void Options::value(const char* name, const char* value_name, const char* help,
                    std::function<void(const std::string&)> take) {
  const std::string_view names = name;
  const auto notify = [long_name = names.substr(0, names.find(',')),
                       take = std::move(take)](const std::string& word) {
    try {
      take(word);
    } catch (const InputError& error) {
      throw InputError("--{} {}: {}", long_name, excerpt(word), error.what());
    }
  };
  state_->add()(name, po::value<std::string>()->value_name(value_name)->notifier(notify), help);
}

void Options::real(const char* name, const char* value_name, double& target, double least,
                   double most, const char* help) {
  value(name, value_name, help, [=, &target](const std::string& word) {
    const auto number = parse_double(word);
    const bool in_range = number && *number >= least && *number <= most;
    if (!in_range) throw InputError("expected a number from {} to {}", least, most);
    target = *number;
  });
}

void Options::size(const char* name, const char* value_name, std::uint64_t& target,
                   const char* help) {
  value(name, value_name, help, [&target](const std::string& word) {
    target = parse_size(word).value_or(0);
    if (target == 0) throw InputError("expected a size such as 500000, 16M or 2G");
  });
}

std::int64_t Options::integer_between(const std::string& word, std::int64_t least,
                                      std::int64_t most) {
  const auto number = parse_integer(word);
  if (!number || *number < least || *number > most) {
    throw InputError("expected a whole number from {} to {}", least, most);
  }
  return *number;
}

void Options::positional(std::string& target) { state_->positionals.push_back(&target); }

void Options::alias(char letter, const char* long_name) {
  state_->aliases[{'-', letter}] = fmt::format("--{}", long_name);
}

void Options::let_last_value_win() { state_->last_value_wins = true; }

void Options::remaining(std::vector<std::string>& target) { state_->remaining = &target; }

void Options::parse(std::span<const std::string> arguments) {
  // A guessed abbreviation would give a peer's flag the meaning of one of ours.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  po::options_description known = state_->all();
  known.add(state_->unlisted);
  try {
    const std::vector<std::string> words = state_->without_aliases(arguments);
    auto parsed = po::command_line_parser(words).options(known).style(style).run();
    if (state_->last_value_wins) State::keep_last_values(parsed);
    po::store(parsed, state_->values);
    po::notify(state_->values);
    state_->assign_positionals(po::collect_unrecognized(parsed.options, po::include_positional));
  } catch (const po::error& error) {
    throw InputError("{}; see --help", error.what());
  }
}

bool Options::given(const char* name) const {
  return state_->values.count(name) > 0 && !state_->values[name].defaulted();
}

void Options::require(const char* name) const {
  if (!given(name)) throw InputError("--{} is required; see --help", name);
}

std::string Options::help() const {
  std::ostringstream text;
  text << state_->all();
  return text.str();
}

std::vector<Options::Description> Options::descriptions() const {
  std::vector<Description> all;
  for (const auto& group : state_->groups) {
    for (const auto& option : group.options()) {
      const std::string names = option->format_name();  // "--out" or "-o [ --out ]"
      all.push_back(
          {"--" + option->long_name() + (names.starts_with("--") ? "" : ", " + names.substr(0, 2)),
           option->format_parameter(), option->description()});
    }
  }
  return all;
}

}  // namespace tercet::cli
