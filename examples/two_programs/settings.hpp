// The command line of both programs.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

struct Settings {
  int cells = 256;  ///< a side, without the walls
  int steps = 40;
  std::string mistake;  ///< only the port reads these two
  bool slow = false;
};

[[noreturn]] inline void refuse(const std::string& argument) {
  std::fprintf(stderr,
               "cannot use '%s'\n"
               "options: --cells 8..16384, --steps 8..1000000, --mistake NAME, --slow\n",
               argument.c_str());
  std::exit(2);
}

inline int read_count(const char* text, long most) {
  char* end = nullptr;
  const long count = std::strtol(text, &end, 10);
  if (*end != '\0' || count < 8 || count > most) refuse(text);
  return static_cast<int>(count);
}

inline Settings read_settings(int argc, char** argv) {
  Settings settings;
  for (int i = 1; i < argc; ++i) {
    const std::string option = argv[i];
    const bool has_value = i + 1 < argc;
    if (option == "--cells" && has_value) {
      settings.cells = read_count(argv[++i], 16384);
    } else if (option == "--steps" && has_value) {
      settings.steps = read_count(argv[++i], 1000000);
    } else if (option == "--mistake" && has_value) {
      settings.mistake = argv[++i];
    } else if (option == "--slow") {
      settings.slow = true;
    } else {
      refuse(option);
    }
  }
  return settings;
}
