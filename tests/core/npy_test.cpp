#include "parity/npy.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <numeric>

#include "parity/system.hpp"
#include "tests/core/packing.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using namespace std::string_literals;

std::string npy_bytes(const std::string& header, const std::string& data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size() % 256);
  length[1] = static_cast<char>(header.size() / 256);
  return "\x93NUMPY"s + version + '\0' + length + header + data;
}

std::string header(const std::string& type, const std::string& shape, bool fortran = false) {
  return concat("{'descr': '", type, "', 'fortran_order': ", fortran ? "True" : "False",
                ", 'shape': ", shape, ", }\n");
}

class InputNpy : public ::testing::Test {
 protected:
  Array read(const std::string& bytes) const { return read_npy(folder.write("a.npy", bytes)); }

  TemporaryFolder folder;
};

TEST_F(InputNpy, EveryTypeAndRankComesBack) {
  for (int type = 0; type <= static_cast<int>(Type::f64); ++type) {
    for (const Shape& shape : {Shape{}, Shape{0}, Shape{5}, Shape{2, 0}, Shape{2, 3, 2}}) {
      Array array(static_cast<Type>(type), shape);
      auto* bytes = reinterpret_cast<std::uint8_t*>(array.bytes());
      std::iota(bytes, bytes + array.size_bytes(), std::uint8_t{1});
      write_npy(folder.path("a.npy"), array);
      const Array back = read_npy(folder.path("a.npy"));
      ASSERT_EQ(back.type(), array.type());
      ASSERT_EQ(back.shape(), shape);
      EXPECT_TRUE(std::equal(array.bytes(), array.bytes() + array.size_bytes(), back.bytes()));
    }
  }
}

TEST_F(InputNpy, WritesNumPysLayout) {
  write_npy(folder.path("a.npy"), Array::from(std::vector<std::uint8_t>{7, 8}));
  std::string padded = header("|u1", "(2,)");
  padded.insert(padded.size() - 1, 118 - padded.size(), ' ');
  EXPECT_EQ(read_file(folder.path("a.npy")), npy_bytes(padded, "\7\10"));
}

TEST_F(InputNpy, ReadsFortranOrder) {
  const Array array = read(npy_bytes(header("|u1", "(2, 3, 2)", true), "agciekbhdjfl"));
  EXPECT_THAT(array.shape(), ElementsAre(2, 3, 2));
  EXPECT_EQ(std::string(reinterpret_cast<const char*>(array.bytes()), 12), "abcdefghijkl");
}

TEST_F(InputNpy, ReadsEitherByteOrderInEveryVersion) {
  for (const char version : {1, 2, 3}) {
    EXPECT_EQ(read(npy_bytes(header(">i2", "(1,)"), "\1\2", version)).value(0), 0x102);
    EXPECT_EQ(read(npy_bytes(header("<i2", "(1L,)"), "\1\2", version)).value(0), 0x201);
  }
  EXPECT_EQ(read(npy_bytes(header(">f4", "()"), "\x3F\xC0\0\0"s)).value(0), 1.5);
}

TEST_F(InputNpy, ReadsAHeaderWhoseLengthHasTheTopBitSet) {
  std::string padded = header("|u1", "(1,)");
  padded.insert(1, 182 - padded.size(), ' ');
  EXPECT_EQ(read(npy_bytes(padded, "\5")).value(0), 5);
}

TEST_F(InputNpy, WidensBooleansAndHalves) {
  EXPECT_THAT(read(npy_bytes(header("|b1", "(2,)"), "\1\0"s)).to_vector<std::uint8_t>(),
              ElementsAre(1, 0));
  const std::string halves = "\x3E\x00\x80\x01\x7B\xFF\xFC\x00"s;
  EXPECT_THAT(read(npy_bytes(header(">f2", "(4,)"), halves)).to_vector<float>(),
              ElementsAre(1.5F, -0x1p-24F, 65504.0F, -INFINITY));
}

TEST_F(InputNpy, RefusalsNameTheFileAndTheCause) {
  const std::pair<std::string, const char*> samples[] = {
      {"x,y\n1,2\n3,4\n", "not a .npy file"},
      {npy_bytes(header("<f8", "()"), "", 4), "version 4"},
      {"\x93NUMPY\2\0\xFF\xFF\xFF\x7F"s, "claims to be 2147483647 bytes"},
      {npy_bytes(header("<f8", "()"), "").substr(0, 30), "ends inside its header"},
      {npy_bytes("", ""), "no valid shape"},
      {npy_bytes("{'descr':'<f8','fortran_order':True,'shape'}\n", ""), "no valid shape"},
      {npy_bytes(header("<f8", "(-1,)"), ""), "no valid shape"},
      {npy_bytes(header("<f8", "(0, 99999999999999999999)"), ""), "past 2^63"},
      {npy_bytes(header("<f8", "(1000000000,)"), "12345678"), "claims 1000000000 elements"},
      {npy_bytes(header("|u1", "(1,)"), "12"), "the file holds 2 bytes"},
      {npy_bytes(header("<c16", "(0,)"), ""), "its type is c16"},
      {npy_bytes("{'descr':[('a','<f8')],'fortran_order':False,'shape':(0,)}", ""), "structured"},
      {npy_bytes("{'descr':'<f8','fortran_order':1,'shape':(0,)}", ""), "no valid fortran_order"},
      {npy_bytes(header("|O", "(0,)"), ""), "plain array of numbers"},
  };
  for (const auto& sample : samples) {
    const std::string message = refusal([&] { read(sample.first); });
    EXPECT_THAT(message, HasSubstr("a.npy: "));
    EXPECT_THAT(message, HasSubstr(sample.second));
  }
}

TEST_F(InputNpy, AFolderGivesItsArraysByName) {
  EXPECT_THAT(refusal([&] { read_npy_folder(folder.path()); }), HasSubstr("no .npy files"));
  write_npy(folder.path("x.npy"), Array::from(std::vector<float>{1, 2}));
  folder.write("._x.npy", "not an array");
  folder.write("notes.txt", "nor this");
  const Arrays arrays = read_npy_folder(folder.path());
  ASSERT_EQ(arrays.size(), 1U);
  EXPECT_THAT(arrays.at("x").to_vector<float>(), ElementsAre(1, 2));
}

TEST_F(InputNpy, ReadsGzippedFiles) {
  const std::string path =
      write_gzip(folder.path("x.npy.gz"), npy_bytes(header("|u1", "(2,)"), "\7\10"));
  EXPECT_THAT(read_npy_folder(folder.path()).at("x").to_vector<std::uint8_t>(), ElementsAre(7, 8));

  const std::string long_text(100000, 'a');
  EXPECT_EQ(read_file(write_gzip(path, long_text)), long_text);
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 4);
  EXPECT_THAT(refusal([&] { read_file(path); }), HasSubstr("x.npy.gz: its gzip data are damaged"));
}

TEST_F(InputNpy, ReadsArchivesStoredOrDeflated) {
  for (const int method : {0, Z_DEFLATED}) {
    const Arrays arrays = read_npz(write_zip(folder.path("a.npz"),
                                             {{"x.npy", npy_bytes(header("|u1", "(2,)"), "\7\10")},
                                              {"y.1.npy", npy_bytes(header("<f8", "(0,)"), "")}},
                                             method));
    ASSERT_EQ(arrays.size(), 2U);
    EXPECT_THAT(arrays.at("x").to_vector<std::uint8_t>(), ElementsAre(7, 8));
    EXPECT_EQ(arrays.at("y.1").type(), Type::f64);
  }
}

TEST_F(InputNpy, RefusesADamagedArchive) {
  std::string bytes = read_file(
      write_zip(folder.path("a.npz"), {{"x.npy", npy_bytes(header("|u1", "(4,)"), "abcd")}}, 0));
  const auto message = [&](const std::string& damaged) {
    return refusal([&] { read_npz(folder.write("a.npz", damaged)); });
  };
  EXPECT_THAT(message(bytes.substr(0, bytes.size() / 2)), HasSubstr("a.npz: this is not a whole"));
  bytes[bytes.find("abcd")] = 'z';
  EXPECT_THAT(message(bytes), HasSubstr("a.npz: x.npy: its data are damaged"));
}

TEST_F(InputNpy, ALoneArrayOfAnyNameIsTheOneInput) {
  const std::string row = npy_bytes(header("|u1", "(2,)"), "\7\10");
  for (const std::string& path : {folder.write("signal.npy", row),
                                  write_zip(folder.path("saved.npz"), {{"arr_0.npy", row}})}) {
    const Problem problem = make_problem(scenario("stencil"), {}, 1, {path});
    EXPECT_THAT(problem.array("x").to_vector<float>(), ElementsAre(7, 8));
    EXPECT_THAT(problem.notes, ElementsAre(HasSubstr("for the input 'x'")));
    EXPECT_EQ(make_problem(scenario("factor"), {}, 1, {path}).array("number").value(1), 8);
    EXPECT_THAT(refusal([&] { make_problem(scenario("jagged"), {}, 1, {path}); }),
                HasSubstr("the input 'offset' is missing"));
  }
  const std::string table = folder.write("iris.npy", npy_bytes(header("|u1", "(2, 2)"), "abcd"));
  EXPECT_EQ(make_problem(scenario("fcm"), {}, 1, {table}).inputs.count("points"), 1U);
  EXPECT_EQ(
      make_problem(scenario("fcm"), {{"stage", "membership"}}, 1, {table}).inputs.count("distance"),
      1U);
}

}  // namespace
}  // namespace parity::testing
