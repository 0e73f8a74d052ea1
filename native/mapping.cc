#include "mapping.h"

#include <cerrno>
#include <cstring>

#include "ticker.h"

namespace layoutgen {
namespace {

struct Mapping {
  std::shared_ptr<Region> region;
  // Declared last, so that it stops before the region goes.
  std::unique_ptr<Ticker> ticker;
};

// The handle and the ArrayBuffer each hold one: either may be collected first, and `unmap` empties it for both.
using Owner = std::shared_ptr<Mapping>;

Mapping& MappingOf(Napi::Value handle) { return *Unwrap<Owner>(handle); }

Napi::Value Map(const Napi::CallbackInfo& info) {
  const Region::Options options = {Flag(info[3]), Flag(info[4]), Flag(info[5])};
  auto region = Region::Map(Integer(info[0]), Integer(info[1]), Integer(info[2]), options);
  if (region == nullptr) return Napi::Number::New(info.Env(), errno);
  auto* owner = new Owner(new Mapping{std::move(region), nullptr});
  return Napi::External<Owner>::New(info.Env(), owner, [](Napi::Env, Owner* owner) { delete owner; });
}

// Undefined if the JavaScript runtime refuses external buffers.
Napi::Value BufferOf(const Napi::CallbackInfo& info) {
  auto* owner = new Owner(Unwrap<Owner>(info[0]));
  const Region& region = *(*owner)->region;
  const auto finalize = [](napi_env, void*, void* owner) { delete static_cast<Owner*>(owner); };
  napi_value buffer;
  const napi_status status =
      napi_create_external_arraybuffer(info.Env(), region.At<void>(0), region.length(), finalize, owner, &buffer);
  if (status == napi_ok) return Napi::Value(info.Env(), buffer);
  // After other failures Node may already have run the finalizer.
  if (status == napi_no_external_buffers_allowed) delete owner;
  return info.Env().Undefined();
}

void Unmap(const Napi::CallbackInfo& info) {
  Mapping& mapping = MappingOf(info[0]);
  mapping.ticker.reset();
  // A buffer that cannot be detached keeps its memory until it is collected.
  if (info[1].IsUndefined() || napi_detach_arraybuffer(info.Env(), info[1]) == napi_ok) mapping.region.reset();
}

Napi::Value Faulted(const Napi::CallbackInfo& info) {
  return Napi::Boolean::New(info.Env(), MappingOf(info[0]).region->faulted());
}

// Undefined if the JavaScript runtime refuses external buffers.
Napi::Value FaultCount(const Napi::CallbackInfo& info) {
  napi_value buffer;
  const napi_status status = napi_create_external_arraybuffer(info.Env(), &TruncationGuard::fault_count,
                                                              sizeof(int32_t), nullptr, nullptr, &buffer);
  return status == napi_ok ? Napi::Value(info.Env(), buffer) : info.Env().Undefined();
}

void CopyOut(const Napi::CallbackInfo& info) {
  auto* target = static_cast<uint8_t*>(info[3].As<Napi::ArrayBuffer>().Data());
  std::memcpy(target + Integer(info[4]), MappingOf(info[0]).region->At<void>(Integer(info[1])), Integer(info[2]));
}

void KeepTime(const Napi::CallbackInfo& info) {
  Mapping& mapping = MappingOf(info[0]);
  mapping.ticker = std::make_unique<Ticker>(mapping.region->At<uint64_t>(Integer(info[1])), Flag(info[2]),
                                            std::chrono::milliseconds(Integer(info[3])));
}

void SleepHere(const Napi::CallbackInfo& info) { Sleep(WatchFrom(info), std::atomic<bool>(false)); }

void Wake(const Napi::CallbackInfo& info) { WakeAll(MappingOf(info[0]).region->At<int32_t>(Integer(info[1]))); }

}  // namespace

Watch WatchFrom(const Napi::CallbackInfo& info) {
  const auto& region = MappingOf(info[0]).region;
  const int64_t flag_at = Integer(info[3]);
  return {region, region->At<int32_t>(Integer(info[1])), static_cast<int32_t>(Integer(info[2])),
          flag_at < 0 ? nullptr : region->At<int32_t>(flag_at), std::chrono::microseconds(Integer(info[4]))};
}

void ExportMapping(Napi::Object exports) {
  Export<Map>(exports, "map");
  Export<BufferOf>(exports, "bufferOf");
  Export<Unmap>(exports, "unmap");
  Export<Faulted>(exports, "faulted");
  Export<FaultCount>(exports, "faultCount");
  Export<CopyOut>(exports, "copyOut");
  Export<KeepTime>(exports, "keepTime");
  Export<SleepHere>(exports, "sleep");
  Export<Wake>(exports, "wake");
}

}  // namespace layoutgen
