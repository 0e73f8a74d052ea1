// Arguments are checked in JavaScript, and a failure comes back as a negative errno. runtime/memory/addon.ts has the
// types.
#include "addon.h"

#include <sched.h>

namespace layoutgen {
namespace {

class BackgroundWork : public Napi::AsyncWorker {
 public:
  BackgroundWork(Napi::Env env, std::function<int()> work)
      : AsyncWorker(env, "layoutgen"), done(env), work_(std::move(work)) {}

  const Napi::Promise::Deferred done;

 private:
  void Execute() override { result_ = work_(); }
  void OnOK() override { done.Resolve(Napi::Number::New(Env(), result_)); }

  std::function<int()> work_;
  int result_ = 0;
};

Napi::Value PinThread(const Napi::CallbackInfo& info) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(Integer(info[0]), &cpus);
  return Outcome(info.Env(), sched_setaffinity(0, sizeof cpus, &cpus));
}

}  // namespace

Napi::Value InBackground(Napi::Env env, std::function<int()> work) {
  auto* worker = new BackgroundWork(env, std::move(work));
  worker->Queue();
  return worker->done.Promise();
}

static Napi::Object Init(Napi::Env, Napi::Object exports) {
  ExportBpf(exports);
  ExportEventfd(exports);
  ExportFiles(exports);
  ExportMapping(exports);
  ExportSystemV(exports);
  Export<PinThread>(exports, "pinThread");
  return exports;
}

NODE_API_MODULE(layoutgen, Init)

}  // namespace layoutgen
