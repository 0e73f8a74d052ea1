// Mapped pages, as JavaScript holds them.
#include <endian.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "addon.h"
#include "ticker.h"
#include "watchers.h"

namespace layoutgen {
namespace {

struct Mapping {
  std::shared_ptr<Pages> pages;
  // Declared after them, so that they stop before the pages go.
  std::optional<Ticker> heartbeat, reminder;
  bool was_lent = false;
};

// The handle and the ArrayBuffer each hold one: either may be collected first, and `unmap` empties it for both.
using Owner = std::shared_ptr<Mapping>;

Mapping& MappingOf(Napi::Value handle) { return *Unwrap<Owner>(handle); }

template <auto MapPages>
Napi::Value Map(const Napi::CallbackInfo& info) {
  auto pages = MapPages(Integer(info[0]), Integer(info[1]), Integer(info[2]), Flag(info[3]));
  if (pages == nullptr) return Outcome(info.Env(), -1);
  if (Flag(info[4])) pages->AskForHugePages();
  auto* owner = new Owner(new Mapping{std::move(pages), {}, {}});
  return Napi::External<Owner>::New(info.Env(), owner, [](Napi::Env, Owner* owner) { delete owner; });
}

void Prefault(const Napi::CallbackInfo& info) { MappingOf(info[0]).pages->Prefault(0, Integer(info[1])); }

// In steps, because the kernel holds up every other mmap of the process meanwhile, and V8 makes many.
Napi::Value PrefaultInBackground(const Napi::CallbackInfo& info) {
  return InBackground(info.Env(), [mapped = std::weak_ptr(MappingOf(info[0]).pages)] {
    constexpr size_t kStep = 2 << 20;
    for (size_t done = 0;; done += kStep) {
      const auto pages = mapped.lock();
      if (pages == nullptr || done >= pages->length()) return 0;
      pages->Prefault(done, std::min(kStep, pages->length() - done));
    }
  });
}

// For the huge pages that lie wholly within a private buffer.
void AskForHugePages(const Napi::CallbackInfo& info) {
  constexpr size_t kHugePage = 2 << 20;
  auto buffer = info[0].As<Napi::ArrayBuffer>();
  void* start = buffer.Data();
  size_t length = buffer.ByteLength();
  if (std::align(kHugePage, kHugePage, start, length)) madvise(start, length / kHugePage * kHugePage, MADV_HUGEPAGE);
}

// Undefined if the JavaScript runtime refuses external buffers.
Napi::Value BufferOver(const Napi::CallbackInfo& info, void* start, size_t length) {
  auto* owner = new Owner(Unwrap<Owner>(info[0]));
  const auto finalize = [](napi_env, void*, void* owner) { delete static_cast<Owner*>(owner); };
  napi_value buffer;
  const napi_status status = napi_create_external_arraybuffer(info.Env(), start, length, finalize, owner, &buffer);
  if (status == napi_ok) return Napi::Value(info.Env(), buffer);
  // After other failures Node may already have run the finalizer.
  if (status == napi_no_external_buffers_allowed) delete owner;
  return info.Env().Undefined();
}

Napi::Value BufferOf(const Napi::CallbackInfo& info) {
  const Pages& pages = *MappingOf(info[0]).pages;
  return BufferOver(info, pages.At<void>(0), pages.length());
}

Napi::Value PartOf(const Napi::CallbackInfo& info) {
  Mapping& mapping = MappingOf(info[0]);
  void* start = mapping.pages->At<void>(Integer(info[1]));
  if (reinterpret_cast<uintptr_t>(start) % Integer(info[3]) != 0) return info.Env().Undefined();
  mapping.was_lent = true;
  return BufferOver(info, start, Integer(info[2]));
}

void Detach(const Napi::CallbackInfo& info) { napi_detach_arraybuffer(info.Env(), info[0]); }

void Unmap(const Napi::CallbackInfo& info) {
  Mapping& mapping = MappingOf(info[0]);
  mapping.heartbeat.reset();
  mapping.reminder.reset();
  // A buffer that cannot be detached keeps its memory until it is collected.
  if (!info[1].IsUndefined() && napi_detach_arraybuffer(info.Env(), info[1]) != napi_ok) return;
  // A borrower may have given an address to another thread, so those stay valid until the handle is collected.
  if (mapping.was_lent) mapping.pages->Blank();
  else mapping.pages.reset();
}

Napi::Value Faulted(const Napi::CallbackInfo& info) {
  return Napi::Boolean::New(info.Env(), MappingOf(info[0]).pages->faulted());
}

// Undefined if the JavaScript runtime refuses external buffers.
Napi::Value Attention(const Napi::CallbackInfo& info) {
  napi_value buffer;
  const napi_status status = napi_create_external_arraybuffer(info.Env(), &TruncationGuard::attention,
                                                              sizeof(int32_t), nullptr, nullptr, &buffer);
  return status == napi_ok ? Napi::Value(info.Env(), buffer) : info.Env().Undefined();
}

void CopyOut(const Napi::CallbackInfo& info) {
  auto* target = static_cast<uint8_t*>(info[3].As<Napi::ArrayBuffer>().Data());
  std::memcpy(target + Integer(info[4]), MappingOf(info[0]).pages->At<void>(Integer(info[1])), Integer(info[2]));
}

Napi::Value MakeHeadWritable(const Napi::CallbackInfo& info) {
  return Outcome(info.Env(), MappingOf(info[0]).pages->MakeHeadWritable(Integer(info[1]), Integer(info[2])) ? 0 : -1);
}

Napi::Value ListenTo(const Napi::CallbackInfo& info) {
  return Outcome(info.Env(), MappingOf(info[0]).pages->ListenTo(Integer(info[1])) ? 0 : -1);
}

Napi::Value ThreadOutcome(Napi::Env env, bool started) { return Napi::Number::New(env, started ? 0 : -EAGAIN); }

// The last two arguments are a word's offset, or -1, and the value without which there is no beat.
Napi::Value KeepTime(const Napi::CallbackInfo& info) {
  Mapping& mapping = MappingOf(info[0]);
  auto* word = mapping.pages->At<uint64_t>(Integer(info[1]));
  const int32_t* mark = Integer(info[3]) < 0 ? nullptr : mapping.pages->At<int32_t>(Integer(info[3]));
  mapping.heartbeat.emplace([word, big_endian = Flag(info[2]), mark, ours = static_cast<int32_t>(Integer(info[4]))] {
    const uint64_t now = std::chrono::system_clock::now().time_since_epoch() / 1ms;
    if (mark != nullptr && __atomic_load_n(mark, __ATOMIC_ACQUIRE) != ours) return;
    __atomic_store_n(word, big_endian ? htobe64(now) : htole64(now), __ATOMIC_RELEASE);
  });
  return ThreadOutcome(info.Env(), Ticker::IsRunning());
}

Napi::Value KeepAttentive(const Napi::CallbackInfo& info) {
  MappingOf(info[0]).reminder.emplace([] {
    static Clock::time_point due;
    if (Clock::now() < due) return;
    due = Clock::now() + 450ms;
    TruncationGuard::attention++;
  });
  return ThreadOutcome(info.Env(), Ticker::IsRunning());
}

// From six arguments: a mapping, the word's offset, the value seen, the flag's offset or -1, the flag's value, and
// whether it has that already.
Watch WatchFrom(const Napi::CallbackInfo& info) {
  const auto& pages = MappingOf(info[0]).pages;
  const int64_t flag_at = Integer(info[3]);
  return {pages, pages->At<int32_t>(Integer(info[1])), static_cast<int32_t>(Integer(info[2])),
          flag_at < 0 ? nullptr : pages->At<int32_t>(flag_at), static_cast<int32_t>(Integer(info[4])), Flag(info[5])};
}

void SleepHere(const Napi::CallbackInfo& info) { Sleep(WatchFrom(info), std::chrono::microseconds(Integer(info[6]))); }

void Wake(const Napi::CallbackInfo& info) { FutexWakeAll(MappingOf(info[0]).pages->At<int32_t>(Integer(info[1]))); }

// It lasts as long as this thread's environment, and does not keep the event loop alive.
Napi::Value CreateListener(const Napi::CallbackInfo& info) {
  auto* listener = new napi_threadsafe_function;
  const auto finalize = [](napi_env, void* data, void*) {
    const std::unique_ptr<napi_threadsafe_function> listener(static_cast<napi_threadsafe_function*>(data));
    CancelWatches(*listener);
  };
  const auto call = [](napi_env env, napi_value function, void*, void* id) {
    napi_value argument;
    if (env == nullptr || napi_create_uint32(env, reinterpret_cast<uintptr_t>(id), &argument) != napi_ok) return;
    napi_call_function(env, Napi::Env(env).Undefined(), function, 1, &argument, nullptr);
  };
  const auto name = Napi::String::New(info.Env(), "layoutgen.watch");
  const napi_status status =
      napi_create_threadsafe_function(info.Env(), info[0], nullptr, name, 0, 1, listener, finalize, nullptr, call, listener);
  if (status != napi_ok) delete listener;
  NAPI_THROW_IF_FAILED(info.Env(), status, Napi::Value());
  napi_unref_threadsafe_function(info.Env(), *listener);
  return Napi::External<napi_threadsafe_function>::New(info.Env(), listener);
}

Napi::Value WatchInBackground(const Napi::CallbackInfo& info) {
  return ThreadOutcome(info.Env(), StartWatch(Unwrap<napi_threadsafe_function>(info[6]), Integer(info[7]), WatchFrom(info)));
}

void Cancel(const Napi::CallbackInfo& info) { CancelWatch(Unwrap<napi_threadsafe_function>(info[0]), Integer(info[1])); }

}  // namespace

void ExportMapping(Napi::Object exports) {
  Export<Map<Pages::OfFile>>(exports, "mapFile");
  Export<Map<Pages::OfSegment>>(exports, "mapSegment");
  Export<Prefault>(exports, "prefault");
  Export<PrefaultInBackground>(exports, "prefaultInBackground");
  Export<AskForHugePages>(exports, "askForHugePages");
  Export<BufferOf>(exports, "bufferOf");
  Export<PartOf>(exports, "partOf");
  Export<Detach>(exports, "detach");
  Export<Unmap>(exports, "unmap");
  Export<Faulted>(exports, "faulted");
  Export<Attention>(exports, "attention");
  Export<CopyOut>(exports, "copyOut");
  Export<KeepTime>(exports, "keepTime");
  Export<KeepAttentive>(exports, "keepAttentive");
  Export<MakeHeadWritable>(exports, "makeHeadWritable");
  Export<ListenTo>(exports, "listenTo");
  Export<CreateListener>(exports, "createListener");
  Export<WatchInBackground>(exports, "watch");
  Export<Cancel>(exports, "cancelWatch");
  Export<SleepHere>(exports, "sleep");
  Export<Wake>(exports, "wake");
}

}  // namespace layoutgen
