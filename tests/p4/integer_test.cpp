#include "p4/integer.hpp"

#include <gtest/gtest.h>

#include <random>

#include "p4/run/bits.hpp"

namespace interlock::p4 {
namespace {

// Of any sign and of up to 300 bits, so that both representations and the border between them are met.
Integer random_integer(std::mt19937& random) {
  Integer number;
  for (int i = 0; i < 10; ++i) number = (number << 32) + static_cast<std::int64_t>(random());
  const std::int64_t width = random() % 2 == 0 ? 125 + random() % 6 : 1 + random() % 300;
  return random() % 8 == 0 ? Integer(0) - (Integer(1) << width) : number.wrapped(width, random() % 2 == 0);
}

bool bit_of(const Integer& number, std::int64_t place) {
  return static_cast<bool>((number >> place).wrapped(1));
}

TEST(Integer, KnownValues) {
  EXPECT_EQ((Integer(1) << 128).text(), "340282366920938463463374607431768211456");
  EXPECT_EQ(Integer(-1).wrapped(128), Integer::parse("0xffffffff_ffffffff_ffffffff_ffffffff"));
  EXPECT_EQ(Integer::ones(128).wrapped(128, true), -1);
  EXPECT_FALSE(Integer::parse("0b12"));
}

TEST(Integer, BitOperationsAgreeBitByBit) {
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    const Integer a = random_integer(random);
    const Integer b = random_integer(random);
    const std::int64_t place = random() % 310;
    ASSERT_EQ(bit_of(a & b, place), bit_of(a, place) && bit_of(b, place));
    ASSERT_EQ(bit_of(a | b, place), bit_of(a, place) || bit_of(b, place));
    ASSERT_EQ(bit_of(a ^ b, place), bit_of(a, place) != bit_of(b, place));
    ASSERT_EQ(((a >> place) << place) + a.wrapped(place), a);
    ASSERT_EQ(a + b - b, a);
    ASSERT_EQ(a * (b + 1), a * b + a);
    ASSERT_EQ(a < b, (a - b).negative());
  }
}

TEST(Bits, FieldsOfAnyWidthAreReadBackAsWritten) {
  std::mt19937 random(2);
  std::vector<std::pair<Integer, std::int64_t>> fields;
  BitWriter writer;
  for (int i = 0; i < 500; ++i) {
    const std::int64_t width = random() % 200;
    fields.emplace_back(random_integer(random).wrapped(width), width);
    writer.append(fields.back().first, width);
  }
  BitReader reader(writer.bytes());
  for (const auto& [number, width] : fields) ASSERT_EQ(reader.read(width), number);
}

}  // namespace
}  // namespace interlock::p4
