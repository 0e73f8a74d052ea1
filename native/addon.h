#pragma once

#include <napi.h>

namespace layoutgen {

inline int64_t Integer(Napi::Value value) { return value.As<Napi::Number>().Int64Value(); }
inline bool Flag(Napi::Value value) { return value.As<Napi::Boolean>().Value(); }

template <typename T>
T& Unwrap(Napi::Value value) {
  return *value.As<Napi::External<T>>().Data();
}

template <auto Function>
void Export(Napi::Object exports, const char* name) {
  exports.Set(name, Napi::Function::New<Function>(exports.Env(), name));
}

void ExportFiles(Napi::Object exports);
void ExportMapping(Napi::Object exports);
void ExportParker(Napi::Object exports);

}  // namespace layoutgen
