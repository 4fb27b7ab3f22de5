#include "core/system/library_search.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <memory>
#include <vector>

namespace parity {

std::string folder_of_library(const std::string& file) {
  const std::unique_ptr<void, int (*)(void*)> program(dlopen(nullptr, RTLD_LAZY), dlclose);
  Dl_serinfo sizes{};
  if (!program || dlinfo(program.get(), RTLD_DI_SERINFOSIZE, &sizes) != 0) return "";
  // The list and its text follow the header, which must hold their sizes.
  std::vector<Dl_serinfo> memory(sizes.dls_size / sizeof(Dl_serinfo) + 1, sizes);
  if (dlinfo(program.get(), RTLD_DI_SERINFO, memory.data()) != 0) return "";
  const Dl_serpath* folders = memory.data()->dls_serpath;
  for (unsigned i = 0; i < sizes.dls_cnt; ++i) {
    const std::filesystem::path folder = folders[i].dls_name;
    std::error_code unreadable;
    if (std::filesystem::exists(folder / file, unreadable)) {
      return std::filesystem::absolute(folder);
    }
  }
  return "";
}

}  // namespace parity
