// The filter stage. A post that is kept goes out as the line that came in, so no value can change.
#include <iostream>

#include "json.hpp"

static bool isEnglish(const std::string& line) {
  const auto fields = json::Reader(line).fields();
  if (!fields) throw std::runtime_error("not a post");
  const auto lang = fields->find("lang");
  return lang == fields->end() || lang->second == "en";
}

int main() {
  std::ios::sync_with_stdio(false);
  for (std::string line; std::getline(std::cin, line);) {
    if (line.find_first_not_of(" \t\r\v\f") == std::string::npos) continue;
    try {
      if (isEnglish(line)) std::cout << line << std::endl;
    } catch (const std::runtime_error& error) {
      std::cerr << "{\"message\":" + json::quote(line) + ",\"error\":" + json::quote(error.what()) + "}\n";
    }
  }
}
