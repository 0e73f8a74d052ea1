// A thread that sleeps in the event loop's stead and calls back when its watch ends.
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "mapping.h"

namespace layoutgen {
namespace {

class Parker {
 public:
  // Only a pending watch keeps the event loop alive.
  napi_threadsafe_function callback = nullptr;

  void Park(Watch watch) {
    Cancel();
    {
      const std::lock_guard lock(mutex_);
      watch_ = std::move(watch);
      cancelled_ = false;
    }
    if (!thread_.joinable()) thread_ = std::thread([this] { Run(); });
    changed_.notify_all();
  }

  void Cancel() {
    std::unique_lock lock(mutex_);
    cancelled_ = true;
    // The thread may be just about to sleep, so one wake is not enough.
    while (watch_) {
      WakeAll(watch_->futex());
      changed_.wait_for(lock, std::chrono::microseconds(200));
    }
  }

  void Stop() {
    Cancel();
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_all();
    if (thread_.joinable()) thread_.join();
  }

 private:
  void Run() {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [this] { return watch_ || stopping_; });
      if (stopping_) return;
      lock.unlock();
      Sleep(*watch_, cancelled_);
      if (!cancelled_) napi_call_threadsafe_function(callback, nullptr, napi_tsfn_nonblocking);
      lock.lock();
      watch_.reset();
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Watch> watch_;
  std::atomic<bool> cancelled_{false};
  bool stopping_ = false;
  std::thread thread_;
};

// Runs after `stopParker`, or when the environment ends without it.
void Finalize(napi_env, void* data, void*) {
  auto* parker = static_cast<Parker*>(data);
  parker->Stop();
  delete parker;
}

void CallBack(napi_env env, napi_value function, void* context, void*) {
  if (env == nullptr) return;
  napi_unref_threadsafe_function(env, static_cast<Parker*>(context)->callback);
  napi_call_function(env, Napi::Env(env).Undefined(), function, 0, nullptr, nullptr);
}

Napi::Value CreateParker(const Napi::CallbackInfo& info) {
  auto* parker = new Parker;
  const auto name = Napi::String::New(info.Env(), "layoutgen.parker");
  const napi_status status = napi_create_threadsafe_function(info.Env(), info[0], nullptr, name, 0, 1, parker, Finalize,
                                                             parker, CallBack, &parker->callback);
  if (status != napi_ok) delete parker;
  NAPI_THROW_IF_FAILED(info.Env(), status, Napi::Value());
  return Napi::External<Parker>::New(info.Env(), parker);
}

void Park(const Napi::CallbackInfo& info) {
  Parker& parker = Unwrap<Parker>(info[5]);
  napi_ref_threadsafe_function(info.Env(), parker.callback);
  parker.Park(WatchFrom(info));
}

void CancelPark(const Napi::CallbackInfo& info) {
  Parker& parker = Unwrap<Parker>(info[0]);
  parker.Cancel();
  napi_unref_threadsafe_function(info.Env(), parker.callback);
}

void StopParker(const Napi::CallbackInfo& info) {
  Parker& parker = Unwrap<Parker>(info[0]);
  parker.Stop();
  napi_release_threadsafe_function(parker.callback, napi_tsfn_abort);
}

}  // namespace

void ExportParker(Napi::Object exports) {
  Export<CreateParker>(exports, "createParker");
  Export<Park>(exports, "park");
  Export<CancelPark>(exports, "cancelPark");
  Export<StopParker>(exports, "stopParker");
}

}  // namespace layoutgen
