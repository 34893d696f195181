// Has no CUDA of its own. It is linked to one library with a static runtime, and opens another twice.
#include <dlfcn.h>

#include <cstdio>
#include <initializer_list>

extern "C" int cudaFillOnce();
extern "C" int status_at_load();

int main() {
  std::printf("%d %d", status_at_load(), cudaFillOnce());
  for (int round = 0; round < 2; ++round) {
    void* plugin = dlopen("libplugin.so", RTLD_NOW | RTLD_DEEPBIND);
    for (const char* name : {"status_at_load", "cudaFillOnce"}) {
      std::printf(" %d", reinterpret_cast<int (*)()>(dlsym(plugin, name))());
    }
    dlclose(plugin);
  }
}
