#include "model/study/study.hpp"

#include <algorithm>
#include <cmath>

#include "core/output.hpp"
#include "model/engines.hpp"
#include "model/json_file.hpp"

namespace tercet::model {
namespace {

bool mentions_size(const std::vector<Words>& commands) {
  return std::ranges::any_of(commands, [](const Words& words) {
    return expand(words, {0, 0, 0, 0, 1}) != expand(words, {0, 0, 0, 0, 2});
  });
}

void refuse_own_flags(const Words& command) {
  for (const std::string& word : command) {
    const std::string flag = word.substr(0, word.find('='));
    for (const char* own : {"--threads", "-p", "--gpus", "--report", "--checkpoint", "--no-mpi"}) {
      if (flag == own) throw InputError("leave {} out of the command that a study times", own);
    }
  }
}

}  // namespace

void Study::check() const {
  if (std::ranges::any_of(commands, &Words::empty)) {
    throw InputError("give a tercet command after --; see --help");
  }
  engine_of(commands.back()[0]);
  refuse_own_flags(commands.back());
  if (weak && sizes.empty()) throw InputError("--weak needs --size");
  if (mentions_size(commands) == sizes.empty()) {
    throw InputError("--size and {{size}} in the command go together");
  }
  // Else a run would read the input of whichever size was made last.
  if (commands.size() > 1 && !sizes.empty() && !mentions_size({commands.back()})) {
    throw InputError("put {{size}} in the names of the inputs, so that each size has its own");
  }
  const double combinations = 1.0 * ranks.size() * threads.size() * gpus.size();
  if (combinations * std::max<std::size_t>(sizes.size(), 1) > 1000) {
    throw InputError("the limit is 1000 configurations");
  }
}

void Study::claim_folder() const {
  const std::string path = folder / "study.json";
  const std::string text = file_text({{"commands", commands},
                                      {"started_in", std::filesystem::current_path()},
                                      {"on", on},
                                      {"launcher", launcher}});
  std::error_code failure;
  if (std::filesystem::exists(path, failure)) {
    const Json earlier = read_json(path, "study", [](const Json& json) { return json; });
    const Json asked = Json::parse(text);
    for (const char* key : {"commands", "started_in", "on"}) {
      if (earlier.value(key, Json()) == asked[key]) continue;
      throw InputError("{} holds another study, whose {} is {}; give a new --dir", folder.string(),
                       key, earlier.value(key, Json()).dump());
    }
    // A failed start is often mended by another launcher, but runs must be alike.
    const auto is_report = [](const auto& entry) { return entry.path().extension() == ".json"; };
    if (earlier.value("launcher", Json()) != asked["launcher"] && on != "slurm" && on != "pbs" &&
        std::ranges::any_of(std::filesystem::directory_iterator(folder / "runs", failure),
                            is_report)) {
      throw InputError("{} holds runs from another --launch; give a new --dir", folder.string());
    }
  } else if (std::filesystem::exists(folder, failure) &&
             !std::filesystem::is_empty(folder, failure)) {
    throw InputError("{}: holds other files, which a study might replace", folder.string());
  }
  std::filesystem::create_directories(folder, failure);
  if (failure) throw InputError("{}: cannot create: {}", folder.string(), failure.message());
  OutputFile file(path);
  file.write(text);
  file.commit();
  std::filesystem::create_directory(folder / "runs");
}

std::vector<Point> Study::points() const {
  const double least_cores = 1.0 * std::ranges::min(ranks) * std::ranges::min(threads);
  std::vector<Point> all;
  for (const std::int64_t base : sizes.empty() ? std::vector<std::int64_t>{0} : sizes) {
    for (const int gpu_count : gpus) {
      for (const int thread_count : threads) {
        for (const int rank_count : ranks) {
          Point point{base, gpu_count, thread_count, rank_count, base};
          if (weak) point.size = std::llround(base * std::pow(point.cores() / least_cores, growth));
          all.push_back(point);
        }
      }
    }
  }
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

std::string Study::stem(const Point& point, int repeat) const {
  return folder / "runs" /
         fmt::format("size{}-ranks{}-threads{}-gpus{}-run{}", point.size, point.ranks,
                     point.threads, point.gpus, repeat);
}

Words expand(Words words, const Point& point) {
  const std::pair<std::string_view, std::int64_t> values[]{{"{ranks}", point.ranks},
                                                           {"{threads}", point.threads},
                                                           {"{gpus}", point.gpus},
                                                           {"{size}", point.size}};
  for (std::string& word : words) {
    for (const auto& [name, value] : values) {
      for (std::size_t at = 0; (at = word.find(name, at)) != std::string::npos;) {
        word.replace(at, name.size(), std::to_string(value));
      }
    }
  }
  return words;
}

}  // namespace tercet::model
