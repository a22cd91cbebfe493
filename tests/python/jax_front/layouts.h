// Compiles only if our declarations agree with JAX's. No test on a CPU calls the GPU's functions.
#include "xla.h"
#include "xla/ffi/api/c_api.h"

using namespace logaddexp::python::xla;

#define SAME(Ours, ours, Theirs, theirs) \
  static_assert(offsetof(Ours, ours) == offsetof(XLA_FFI_##Theirs, theirs))

static_assert(kMajorVersion == XLA_FFI_API_MAJOR && kMinorVersion <= XLA_FFI_API_MINOR);
static_assert(kFitForCommandBuffers == XLA_FFI_HANDLER_TRAITS_COMMAND_BUFFER_COMPATIBLE);
SAME(Header, extension, Buffer, extension_start);
SAME(Version, major, Api_Version, major_version);
SAME(Version, minor, Api_Version, minor_version);
SAME(Metadata, version, Metadata, api_version);
SAME(Metadata, traits, Metadata, traits);
SAME(Extension, type, Metadata_Extension, extension_base.type);
SAME(Extension, metadata, Metadata_Extension, metadata);
SAME(Buffer, type, Buffer, dtype);
SAME(Buffer, data, Buffer, data);
SAME(Buffer, rank, Buffer, rank);
SAME(Buffer, shape, Buffer, dims);
SAME(Array, size, Array, size);
SAME(Array, data, Array, data);
SAME(Buffers, size, Args, size);
SAME(Buffers, items, Args, args);
SAME(Buffers, items, Rets, rets);
SAME(Attributes, kinds, Attrs, types);
SAME(Attributes, items, Attrs, attrs);
SAME(NewError, message, Error_Create_Args, message);
SAME(NewError, code, Error_Create_Args, errc);
SAME(GetStream, stream, Stream_Get_Args, stream);
SAME(GetDevice, context, DeviceOrdinal_Get_Args, ctx);
SAME(GetDevice, ordinal, DeviceOrdinal_Get_Args, device_ordinal);
SAME(Allocate, bytes, DeviceMemory_Allocate_Args, size);
SAME(Allocate, alignment, DeviceMemory_Allocate_Args, alignment);
SAME(Allocate, data, DeviceMemory_Allocate_Args, data);
SAME(Free, bytes, DeviceMemory_Free_Args, size);
SAME(Free, data, DeviceMemory_Free_Args, data);
SAME(Api, new_error, Api, XLA_FFI_Error_Create);
SAME(Api, get_stream, Api, XLA_FFI_Stream_Get);
SAME(Api, allocate, Api, XLA_FFI_DeviceMemory_Allocate);
SAME(Api, free, Api, XLA_FFI_DeviceMemory_Free);
SAME(Api, get_device, Api, XLA_FFI_DeviceOrdinal_Get);
SAME(Frame, api, CallFrame, api);
SAME(Frame, context, CallFrame, ctx);
SAME(Frame, inputs, CallFrame, args);
SAME(Frame, outputs, CallFrame, rets);
SAME(Frame, attributes, CallFrame, attrs);
