#include "programs/trace/library/cuda/device_variables.hpp"

#include <cxxabi.h>
#include <elf.h>

#include <cstring>
#include <memory>
#include <string_view>

namespace parity::trace {
namespace {

/// The compiler's strings, and the tag objects that these libraries' headers define.
bool is_programs_own(std::string_view name) {
  for (const char* mark : {"$", "__unnamed", "__cudart", "6Kokkos", "5desul", "4cuda", "6thrust"}) {
    if (name.find(mark) != std::string_view::npos) return false;
  }
  return true;
}

std::string demangled_variable(const std::string& symbol) {
  if (symbol.rfind("_Z", 0) != 0) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

}  // namespace

void DeviceVariables::read_module(const char* image, std::size_t bytes) {
  const auto at = [&](auto value, std::size_t offset) {
    if (offset + sizeof(value) <= bytes) std::memcpy(&value, image + offset, sizeof(value));
    return value;
  };
  const Elf64_Ehdr header = at(Elf64_Ehdr{}, 0);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return;
  const auto section = [&](std::size_t number) {
    return number < header.e_shnum ? at(Elf64_Shdr{}, header.e_shoff + number * sizeof(Elf64_Shdr))
                                   : Elf64_Shdr{};
  };
  const auto text = [&](std::size_t table, std::size_t offset) {
    const std::size_t start = std::min(section(table).sh_offset + offset, bytes);
    return std::string_view(image + start, strnlen(image + start, bytes - start));
  };
  const std::lock_guard lock(mutex_);
  for (std::size_t number = 0; number < header.e_shnum; ++number) {
    const Elf64_Shdr table = section(number);
    for (std::size_t offset = 0; table.sh_type == SHT_SYMTAB && offset < table.sh_size;
         offset += sizeof(Elf64_Sym)) {
      const Elf64_Sym symbol = at(Elf64_Sym{}, table.sh_offset + offset);
      const std::string_view home = text(header.e_shstrndx, section(symbol.st_shndx).sh_name);
      const std::string_view name = text(table.sh_link, symbol.st_name);
      if (symbol.st_size > 0 && home.substr(0, 10) == ".nv.global" && is_programs_own(name)) {
        names_[std::string(name)] = home == ".nv.global.init";
      }
    }
  }
}

const std::vector<DeviceVariable>& DeviceVariables::of(CUfunction function) {
  const Api& cuda = api();
  std::unique_lock lock(mutex_);
  if (const auto known = modules_.find(function); known != modules_.end()) {
    return variables_[known->second];
  }
  // The driver may load a module, and so call `read_module`, in any of the calls below.
  const std::map<std::string, bool> names = names_;
  lock.unlock();
  CUmodule& module = modules_[function];
  if (!names.empty() && cuda.cuFuncGetModule(&module, function) != CUDA_SUCCESS) {
    CUfunction loaded = nullptr;
    if (cuda.cuKernelGetFunction(&loaded, reinterpret_cast<CUkernel>(function)) != CUDA_SUCCESS ||
        cuda.cuFuncGetModule(&module, loaded) != CUDA_SUCCESS) {
      module = nullptr;
    }
  }
  const auto [entry, is_new] = variables_.try_emplace(module);
  if (!is_new || module == nullptr) return entry->second;
  for (const auto& [name, initialised] : names) {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    if (cuda.cuModuleGetGlobal(&address, &bytes, module, name.c_str()) == CUDA_SUCCESS) {
      entry->second.push_back({demangled_variable(name), address, bytes, initialised});
    }
  }
  return entry->second;
}

void DeviceVariables::forget_modules() {
  modules_.clear();
  variables_.clear();
}

}  // namespace parity::trace
