// Runs compiled P4 programs on DPDK's software pipeline, for callgrind to count their instructions.
// Usage: dpdk_count FRAME_IN_HEX,... SPEC...
// For each program and frame it dumps callgrind's counts, labelled "SPEC FRAME_NUMBER PACKETS".
#include <rte_eal.h>
#include <rte_swx_pipeline.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

// DPDK's reader of .spec files is in its static library, but not in its installed headers.
struct pipeline_spec;
struct pipeline_spec* pipeline_spec_parse(FILE* file, uint32_t* line, const char** message);
int pipeline_spec_configure(struct rte_swx_pipeline* pipeline, struct pipeline_spec* spec,
                            const char** message);

enum { kHeadroom = 256, kMaxFrame = 128, kBuffers = 64, kPorts = 256, kSteps = 20000 };

static uint8_t frame[kMaxFrame];
static uint32_t frame_length;
static uint8_t buffers[kBuffers][kHeadroom + 2 * kMaxFrame];
static unsigned received;

static void* open_port(void* arguments) { return buffers; }
static void close_port(void* port) {}
static void read_in_stats(void* port, struct rte_swx_port_in_stats* stats) {}
static void read_out_stats(void* port, struct rte_swx_port_out_stats* stats) {}
static void transmit(void* port, struct rte_swx_pkt* packet) {}
static void transmit_clone(void* port, struct rte_swx_pkt* packet, uint32_t length) {}

static int receive(void* port, struct rte_swx_pkt* packet) {
  uint8_t* buffer = buffers[received++ % kBuffers];
  memcpy(buffer + kHeadroom, frame, kMaxFrame);
  *packet =
      (struct rte_swx_pkt){.handle = buffer, .pkt = buffer, .offset = kHeadroom, .length = frame_length};
  return 1;
}

static struct rte_swx_pipeline* build(const char* path) {
  struct rte_swx_port_in_ops in = {
      .create = open_port, .free = close_port, .pkt_rx = receive, .stats_read = read_in_stats};
  struct rte_swx_port_out_ops out = {.create = open_port,
                                     .free = close_port,
                                     .pkt_tx = transmit,
                                     .pkt_fast_clone_tx = transmit,
                                     .pkt_clone_tx = transmit_clone,
                                     .flush = close_port,
                                     .stats_read = read_out_stats};
  struct rte_swx_pipeline* pipeline = NULL;
  const char* message = NULL;
  uint32_t line = 0;
  FILE* file = fopen(path, "r");
  struct pipeline_spec* spec = file ? pipeline_spec_parse(file, &line, &message) : NULL;
  int failed = !spec || rte_swx_pipeline_config(&pipeline, "pipeline", 0) ||
               rte_swx_pipeline_port_in_type_register(pipeline, "memory", &in) ||
               rte_swx_pipeline_port_out_type_register(pipeline, "memory", &out) ||
               rte_swx_pipeline_port_in_config(pipeline, 0, "memory", NULL);
  for (int port = 0; port < kPorts && !failed; ++port)
    failed = rte_swx_pipeline_port_out_config(pipeline, port, "memory", NULL);
  return failed || pipeline_spec_configure(pipeline, spec, &message) || rte_swx_pipeline_build(pipeline)
             ? NULL
             : pipeline;
}

static int count(const char* path, char* frames) {
  struct rte_swx_pipeline* pipeline = build(path);
  if (!pipeline) return 1;
  CALLGRIND_START_INSTRUMENTATION;
  int number = 0;
  for (const char* hex = strtok(frames, ","); hex; hex = strtok(NULL, ",")) {
    for (frame_length = 0;
         frame_length < kMaxFrame && sscanf(hex + 2 * frame_length, "%2hhx", &frame[frame_length]) == 1;)
      ++frame_length;
    rte_swx_pipeline_run(pipeline, kSteps / 4);  // Clears out the packets of the frame before.
    const unsigned before = received;
    CALLGRIND_ZERO_STATS;
    CALLGRIND_TOGGLE_COLLECT;
    rte_swx_pipeline_run(pipeline, kSteps);
    CALLGRIND_TOGGLE_COLLECT;
    char label[4200];
    snprintf(label, sizeof label, "%s %d %u", path, number++, received - before);
    CALLGRIND_DUMP_STATS_AT(label);
  }
  return 0;
}

int main(int count_of_arguments, char** arguments) {
  char* options[] = {"dpdk_count", "--no-huge", "--no-pci", "--no-shconf", "--no-telemetry",
                     "-m",         "256",       "-l",       "0",           "--log-level=1"};
  if (rte_eal_init(sizeof options / sizeof *options, options) < 0) return 1;
  // A process each, since a program may send a packet to a port that does not exist.
  for (int i = 2; i < count_of_arguments; ++i) {
    if (fork() == 0) {
      alarm(60);
      _exit(count(arguments[i], arguments[1]));
    }
    wait(NULL);
  }
  return 0;
}
