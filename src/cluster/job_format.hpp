#pragma once

#include "device/job.hpp"

// A job and its replies, on their way between the leader and a worker. They are CBOR, which keeps any bytes.

namespace interlock::cluster {

// The library is named by its digest. Of the access only the settings go: a worker has its own environment.
std::string encode_job(const device::Job& job);

struct SentJob {
  device::Job job;  // With no library and no access.
  std::string library;
  Json settings;
};

SentJob decode_job(std::string_view bytes);

std::string encode_replies(const std::vector<device::Reply>& replies);
std::vector<device::Reply> decode_replies(std::string_view bytes);

// Whether it may change a device.
constexpr bool writes(device::Action action) {
  using enum device::Action;
  return action == perform || action == confirm || action == undo;
}

}  // namespace interlock::cluster
