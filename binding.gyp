{
  "targets": [
    {
      "target_name": "layoutgen",
      "conditions": [
        # Elsewhere nothing is built: generating code and using records need no addon.
        ["OS!='linux'", { "type": "none" }, {
          "sources": [
            "native/addon.cc",
            "native/bpf.cc",
            "native/eventfd.cc",
            "native/files.cc",
            "native/mapping.cc",
            "native/pages.cc",
            "native/system-v.cc",
            "native/threads.cc",
            "native/ticker.cc",
            "native/truncation-guard.cc",
            "native/watch.cc",
            "native/watchers.cc"
          ],
          "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
          "defines": ["NAPI_VERSION=8", "NAPI_DISABLE_CPP_EXCEPTIONS", "NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS"],
          "cflags_cc": ["-fvisibility=hidden"],
          # The SIGBUS handler and the threads must outlive a worker that loaded the addon.
          "ldflags": ["-Wl,-z,nodelete"]
        }]
      ]
    }
  ]
}
