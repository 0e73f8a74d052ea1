#pragma once

#include <napi.h>

#include <cerrno>
#include <functional>

namespace layoutgen {

inline int64_t Integer(Napi::Value value) { return value.As<Napi::Number>().Int64Value(); }
inline bool Flag(Napi::Value value) { return value.As<Napi::Boolean>().Value(); }

template <typename T>
T& Unwrap(Napi::Value value) {
  return *value.As<Napi::External<T>>().Data();
}

// What a system call returned, as the kernel gives it: a failure is a negative errno.
inline Napi::Value Outcome(Napi::Env env, int64_t result) { return Napi::Number::New(env, result < 0 ? -errno : result); }

// Runs `work` on Node's thread pool, and resolves with what it returns.
Napi::Value InBackground(Napi::Env env, std::function<int()> work);

// Closes the descriptor when this thread's environment ends, unless JavaScript has done so. Gives its `Outcome`.
Napi::Value Hold(Napi::Env env, int fd);

template <auto Function>
void Export(Napi::Object exports, const char* name) {
  exports.Set(name, Napi::Function::New<Function>(exports.Env(), name));
}

void ExportBpf(Napi::Object exports);
void ExportEventfd(Napi::Object exports);
void ExportFiles(Napi::Object exports);
void ExportMapping(Napi::Object exports);
void ExportSystemV(Napi::Object exports);

}  // namespace layoutgen
