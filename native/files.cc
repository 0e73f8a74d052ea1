// The file operations that Node lacks.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string>

#include "addon.h"

namespace layoutgen {

static Napi::Value LockByte(const Napi::CallbackInfo& info) {
  struct flock lock = {};
  lock.l_type = F_WRLCK;
  lock.l_whence = SEEK_SET;
  lock.l_start = Integer(info[1]);
  lock.l_len = 1;
  return Napi::Number::New(info.Env(), fcntl(Integer(info[0]), F_OFD_SETLK, &lock) == 0 ? 0 : errno);
}

static Napi::Value Allocate(const Napi::CallbackInfo& info) {
  int error;
  do {
    error = posix_fallocate(Integer(info[0]), Integer(info[1]), Integer(info[2]));
  } while (error == EINTR);
  return Napi::Number::New(info.Env(), error);
}

static Napi::Value LinkDescriptor(const Napi::CallbackInfo& info) {
  const std::string from = "/proc/self/fd/" + std::to_string(Integer(info[0]));
  const std::string to = info[1].As<Napi::String>();
  const int result = linkat(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), AT_SYMLINK_FOLLOW);
  return Napi::Number::New(info.Env(), result == 0 ? 0 : errno);
}

void ExportFiles(Napi::Object exports) {
  Export<LockByte>(exports, "lockByte");
  Export<Allocate>(exports, "allocate");
  Export<LinkDescriptor>(exports, "linkDescriptor");
}

}  // namespace layoutgen
