#pragma once

#include "addon.h"
#include "futex.h"

namespace layoutgen {

// From five arguments: a mapping, the word's offset, the value seen, the flag's offset or -1, and microseconds.
Watch WatchFrom(const Napi::CallbackInfo& info);

}  // namespace layoutgen
