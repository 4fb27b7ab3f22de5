#include <parity/command_line.hpp>

parity::Catalogue make_pair_catalogue();

int main(int argc, char** argv) {
  return parity::run_command_line(argc, argv, make_pair_catalogue());
}
