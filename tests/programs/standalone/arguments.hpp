// The arguments of the small programs that the tests compare: words, and key=value.
#pragma once

#include <map>
#include <string>

class Arguments {
 public:
  Arguments(int argc, char** argv) {
    for (int i = 1; i < argc; ++i) {
      const std::string word = argv[i];
      const std::size_t equals = word.find('=');
      values_[word.substr(0, equals)] = equals == std::string::npos ? "" : word.substr(equals + 1);
    }
  }

  bool has(const std::string& key) const { return values_.count(key) > 0; }
  std::string text(const std::string& key, const std::string& otherwise = "") const {
    return has(key) ? values_.at(key) : otherwise;
  }
  double real(const std::string& key, double otherwise) const {
    return has(key) ? std::stod(values_.at(key)) : otherwise;
  }
  int whole(const std::string& key, int otherwise) const {
    return static_cast<int>(real(key, otherwise));
  }
  bool bug(const std::string& name) const { return text("bug") == name; }

 private:
  std::map<std::string, std::string> values_;
};
