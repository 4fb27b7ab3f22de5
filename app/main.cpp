#include <iostream>

#include "app/catalogue.hpp"
#include "parity/command_line.hpp"
#include "pitfalls/pitfalls.hpp"

int main(int argc, char** argv) {
  const parity::Catalogue catalogue = parity::make_catalogue();
  const parity::Command pitfalls{"pitfalls", "Run classic mistakes beside their repairs",
                                 [&](const std::vector<std::string>& names, int device) {
                                   return parity::pitfalls::run(catalogue, names, device,
                                                                std::cout);
                                 }};
  return parity::run_command_line(argc, argv, catalogue, {pitfalls});
}
