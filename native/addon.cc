// Arguments are checked in JavaScript, and failures come back as an errno. runtime/memory/addon.ts has the types.
#include "addon.h"

#include <sched.h>

#include <cerrno>

namespace layoutgen {

static Napi::Value PinThread(const Napi::CallbackInfo& info) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(Integer(info[0]), &cpus);
  return Napi::Number::New(info.Env(), sched_setaffinity(0, sizeof cpus, &cpus) == 0 ? 0 : errno);
}

static Napi::Object Init(Napi::Env env, Napi::Object exports) {
  ExportFiles(exports);
  ExportMapping(exports);
  ExportParker(exports);
  Export<PinThread>(exports, "pinThread");
  return exports;
}

NODE_API_MODULE(layoutgen, Init)

}  // namespace layoutgen
