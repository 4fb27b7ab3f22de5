#include "scenarios/jagged/times.hpp"

#include <gtest/gtest.h>

namespace parity::jagged {
namespace {

constexpr std::int64_t second = 1'000'000'000;
constexpr std::int64_t midnight = 1534032000 * second;  // 2018-08-12

TEST(InputTime, ReadsCountsExactly) {
  EXPECT_EQ(parse_count("1534032019.123456789", 9), 1534032019123456789);
  EXPECT_EQ(parse_count("1534032019123.456", 6), 1534032019123456000);
  EXPECT_EQ(parse_count("3.420129105600000000e+04", 9), 34201291056000);
  EXPECT_EQ(parse_count("-.5", 9), -500000000);
  EXPECT_EQ(parse_count("1e-9", 9), 1);
  EXPECT_EQ(parse_count("0e-99", 9), 0);
  for (const char* text : {"", ".", "1e", "0.0000000001", "1534032019123", "1e400", "nan"}) {
    EXPECT_FALSE(parse_count(text, 9)) << text;
  }
}

TEST(InputTime, ReadsDatesThatShowTheirOrder) {
  for (const char* text : {"2018-08-12",
                           "2018-08-12 00:00",
                           "2018-08-12T00:00:00",
                           "2018-08-12T00:00:00Z",
                           "2018-08-12 09:00:00+09:00",
                           "2018-08-12T00:00Z",
                           "2018-08-11T19:00:00-0500",
                           "2018-08-11 23:30:00 -00:30",
                           "2018-08-12 02:00:00+02",
                           "2018-08-12 00:00:00 UTC",
                           "2018/8/12 0:00",
                           "2018.08.12 00:00:00.000",
                           "2018-08-12D00:00:00.000000000",
                           "20180812",
                           "20180812T000000Z",
                           "20180812-00:00:00.000",
                           "20180812 000000000",
                           "2018-Aug-12",
                           "12 August 2018 12:00 AM",
                           "Aug 11, 2018 11:00 PM GMT-01"}) {
    EXPECT_EQ(parse_stamp(text, DateOrder::unknown), midnight) << text;
  }
  EXPECT_EQ(parse_stamp("2018-08-12 00:00:19.000000001Z", {}), midnight + 19 * second + 1);
  EXPECT_EQ(parse_stamp("1969-12-31T23:59:59,5", {}), -second / 2);
  EXPECT_EQ(parse_stamp("2018-08", {}), midnight - 11 * 86400 * second);
  EXPECT_EQ(parse_stamp("9:30:00.5", {}), 34200 * second + second / 2);
}

TEST(InputTime, ReadsOtherDatesInTheOrderGiven) {
  for (const char* text : {"12/08/2018", "12.8.2018 00:00", "12-Aug-18", "2018-08-12"}) {
    EXPECT_EQ(parse_stamp(text, DateOrder::day_first), midnight) << text;
  }
  for (const char* text : {"08/12/2018", "8/12/18 12:00:00 AM", "2018-08-12"}) {
    EXPECT_EQ(parse_stamp(text, DateOrder::month_first), midnight) << text;
  }
  EXPECT_FALSE(parse_stamp("13/08/2018", DateOrder::month_first));
}

TEST(InputTime, RefusesWhatIsInexactOrAmbiguous) {
  for (const char* text :
       {"", "01/02/2024", "24-Mar-01", "2023-02-29", "2024-01-01 25:00:00", "2263-01-01",
        "2024-01-01 13:00:00 PM", "2024-01-31 09:31:00-Z", "2024-01-31 09:31:0",
        "2024-01-31 09:31-", "2024+01+31", "2024-01-01T00:00:00.", "2024-01-01 00:00:00.0000000001",
        "2024-01-257"}) {
    EXPECT_FALSE(parse_stamp(text, DateOrder::unknown)) << text;
  }
}

}  // namespace
}  // namespace parity::jagged
