// What the tuner and the library in the user's program say to each other. Both come from one build,
// so messages are plain structs.
//
// The variable RUN_VARIABLE names a directory. Each process that starts CUDA reads "instructions"
// there and takes the next free number N. It then either observes, writing "record.N" as it exits,
// or connects to "socket" at each stop and serves requests.
#pragma once

#include "base/text.h"
#include "replay/compare.h"

#define RUN_VARIABLE "NVCC_TUNED_RUN"

enum message_kind {
    // Instructions. The four after MESSAGE_KERNEL describe the latest kernel.
    MESSAGE_SETUP,     // struct setup
    MESSAGE_CUPTI,     // text: a name or path to try loading
    MESSAGE_REFERENCE, // text: the directory of a run that kept its outputs
    MESSAGE_KERNEL,    // text: its stable name
    MESSAGE_ARGUMENT,  // struct place
    MESSAGE_FIELD,     // struct watched_field
    MESSAGE_VARIABLE,  // struct watched_variable, then its name
    MESSAGE_STOP,      // struct stop

    // A record.
    MESSAGE_NO_CUPTI,    // text: why
    MESSAGE_KERNEL_TIME, // struct kernel_time, then the stable name
    MESSAGE_SHAPE,       // struct shape_time, then a struct field_value for each field
    MESSAGE_OUTPUT,      // struct output
    MESSAGE_COMPLETE,

    // At a stop. The program says that it has arrived, then answers each request with a reply.
    MESSAGE_ARRIVED, // struct stop
    MESSAGE_BEGIN,   // struct begin -> struct begun
    MESSAGE_CHECK,   // text: a cubin, perhaps a zero byte and a struct recast -> struct checked
    MESSAGE_TIME,    // uint32_t repeats, then handles -> a double of nanoseconds for each
    MESSAGE_REPLY,
    MESSAGE_REFUSED, // text: why the request failed; the session goes on
    MESSAGE_BROKEN,  // text: why the context is lost
};

struct setup {
    struct tolerance tolerance;
    bool replay;       // serve the stops, and record nothing
    bool keep_outputs; // for later runs to compare with
};

// In the block of all of a kernel's arguments.
struct place {
    uint32_t offset, size;
};

struct watched_field {
    struct place place;
    uint32_t is_pointer, element;
};

struct watched_variable {
    uint32_t is_constant;
};

// One launch: the process, and how many launches of the kernel came before it there.
struct stop {
    uint32_t id, process;
    uint64_t ordinal;
};

struct kernel_time {
    uint64_t launches, nanoseconds;
};

struct dimensions {
    uint32_t grid[3], block[3];
};

#define DIMENSIONS_INTO(config, size) \
    ((config).gridDimX = (size).grid[0], (config).gridDimY = (size).grid[1], \
     (config).gridDimZ = (size).grid[2], (config).blockDimX = (size).block[0], \
     (config).blockDimY = (size).block[1], (config).blockDimZ = (size).block[2])

// Another way to make a stop's launch. The kernel's symbol follows it.
enum { MOST_RECAST_ARGUMENTS = 64 };
struct recast {
    struct dimensions dimensions;
    uint32_t shared_bytes;
    bool replaced[MOST_RECAST_ARGUMENTS];
    uint64_t values[MOST_RECAST_ARGUMENTS];
};

// Launches of one kernel that look alike.
struct shape_time {
    struct dimensions dimensions;
    uint32_t kernel;      // its place in the instructions
    uint32_t cooperative; // it needs all of its blocks on the card at once
    uint64_t launches;
    uint64_t nanoseconds; // 0 if they only went into a graph
    uint64_t ordinal;     // of a launch that took a typical time
};

// Addresses differ from run to run, so a pointer other than NULL keeps only its low bits.
enum { POINTER_ALIGNMENT = 16 };
struct field_value {
    uint64_t value;
    uint64_t is_address;
};

// Data that the program took back from the device.
struct output {
    uint64_t size, hash;
    struct difference difference; // from the reference run's, if there is one
    uint32_t element;
};

struct begin {
    bool may_repeat; // the kernel may be tried on its own output
    bool jittered;   // see chunk_jitter
};

struct begun {
    double nanoseconds;
    struct difference self; // between two runs of the program's own kernel
    bool wrote;
};

struct checked {
    double nanoseconds;
    struct difference difference; // leaving out memory that the baseline does not reproduce
    uint32_t handle;
};

struct message {
    enum message_kind kind;
    size_t size;
    char *bytes; // aligned for any type, and followed by a zero byte
};

// Appends a message whose content is `head` followed by `tail`.
void message_add(struct strbuf *out, enum message_kind kind, const void *head, size_t head_size,
                 const void *tail, size_t tail_size);
void message_add_text(struct strbuf *out, enum message_kind kind, const char *text);
// Takes the next message from the front of a buffer that message_add filled.
bool message_take(struct arena *arena, struct strbuf *in, struct message *message);
bool message_send(int socket, enum message_kind kind, const void *bytes, size_t size);
bool message_receive(struct arena *arena, int socket, struct message *message);
// A socket that listens at, or is connected to, "socket" in the directory; -1 on failure.
int run_socket(const char *directory, bool listening);
