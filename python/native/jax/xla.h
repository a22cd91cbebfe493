// The parts of XLA's foreign function interface, version 0.3, that we use. Declaring them here lets
// the build do without JAX. A test holds the layouts to those of JAX's own header.
#pragma once

#include <cstddef>
#include <cstdint>

namespace logaddexp::python::xla {

inline constexpr int kMajorVersion = 0;
inline constexpr int kMinorVersion = 3;

enum Type : int {
  kBool = 1,
  kInt64 = 5,
  kFloat16 = 10,
  kFloat32 = 11,
  kFloat64 = 12,
  kBfloat16 = 16
};
enum Code : int { kInvalidArgument = 3, kOutOfMemory = 8, kInternal = 13 };
inline constexpr int kMetadataExtension = 1;
inline constexpr int kArrayAttribute = 1;
inline constexpr uint32_t kFitForCommandBuffers = 1;  // a trait

struct Error;
struct Context;
struct Extension;

// How most structs start.
struct Header {
  size_t bytes;
  Extension* extension = nullptr;
};

struct Version {
  Header header;
  int major;
  int minor;
};

struct Metadata {
  size_t bytes;
  Version version;
  uint32_t traits;
};

struct Extension {
  size_t bytes;
  int type;
  Extension* next;
  Metadata* metadata;  // only in that type
};

// Dense and row-major.
struct Buffer {
  Header header;
  Type type;
  void* data;
  int64_t rank;
  const int64_t* shape;
};

struct Array {
  Type type;
  size_t size;
  const int64_t* data;
};

struct Buffers {
  Header header;
  int64_t size;
  const int* kinds;
  const Buffer* const* items;
};

struct Attributes {
  Header header;
  int64_t size;
  const int* kinds;
  const void* names;
  const Array* const* items;
};

struct NewError {
  Header header;
  const char* message;
  Code code;
};

struct GetStream {
  Header header;
  Context* context;
  void* stream;
};

struct GetDevice {
  Header header;
  Context* context;
  int32_t ordinal;
};

struct Allocate {
  Header header;
  Context* context;
  size_t bytes;
  size_t alignment;
  void* data;
};

struct Free {
  Header header;
  Context* context;
  size_t bytes;
  void* data;
};

struct Api {
  Header header;
  Version version;
  void* internal;
  Error* (*new_error)(NewError*);
  void* unused[3];
  Error* (*get_stream)(GetStream*);
  void* also_unused[4];
  Error* (*allocate)(Allocate*);
  Error* (*free)(Free*);
  void* unused_too[6];
  Error* (*get_device)(GetDevice*);
};

struct Frame {
  Header header;
  const Api* api;
  Context* context;
  int stage;
  Buffers inputs;
  Buffers outputs;
  Attributes attributes;
};

}  // namespace logaddexp::python::xla
