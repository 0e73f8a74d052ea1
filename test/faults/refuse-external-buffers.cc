// Linked with --wrap, this answers as Node-API does in a runtime with V8's sandbox, such as Electron.
#include <node_api.h>

extern "C" napi_status __wrap_napi_create_external_arraybuffer(napi_env, void*, size_t, napi_finalize, void*,
                                                               napi_value*) {
  return napi_no_external_buffers_allowed;
}
