#include "cli/options.hpp"

#include <boost/program_options.hpp>
#include <deque>
#include <sstream>

#include "core/text.hpp"

namespace tercet::cli {

namespace po = boost::program_options;

struct Options::State {
  static constexpr unsigned help_width = 100;

  po::options_description_easy_init add() { return groups.back().add_options(); }

  po::options_description all() const {
    po::options_description joined(help_width);
    for (const auto& group : groups) {
      if (!group.options().empty()) joined.add(group);
    }
    return joined;
  }

  void assign_positionals(const std::vector<std::string>& words) const {
    if (words.size() > positionals.size()) {
      throw InputError("unexpected argument {}", excerpt(words[positionals.size()]));
    }
    for (std::size_t i = 0; i < words.size(); ++i) *positionals[i] = words[i];
  }

  std::deque<po::options_description> groups;
  std::vector<std::string*> positionals;
  po::variables_map values;
};

Options::Options() : state_(std::make_unique<State>()) { group("Options"); }
Options::~Options() = default;

void Options::group(const std::string& title) {
  state_->groups.emplace_back(title, State::help_width);
}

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

void Options::parse(std::span<const std::string> arguments) {
  // A guessed abbreviation would give a peer's flag the meaning of one of ours.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const po::options_description known = state_->all();
  try {
    const std::vector<std::string> words(arguments.begin(), arguments.end());
    const auto parsed = po::command_line_parser(words).options(known).style(style).run();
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
