// Has no CUDA of its own. It is linked to one library with a static runtime, and opens another twice.
// Its arguments are that other library, and any word to leave it unused.
#include <dlfcn.h>

#include <cstdio>
#include <initializer_list>

extern "C" int cudaFillOnce();
extern "C" int status_at_load();

int main(int count, char** arguments) {
  std::printf("%d %d", status_at_load(), cudaFillOnce());
  for (int round = 0; round < 2; ++round) {
    void* plugin = dlopen(count > 1 ? arguments[1] : "libplugin.so", RTLD_NOW | RTLD_DEEPBIND);
    if (count > 2) break;
    for (const char* name : {"status_at_load", "cudaFillOnce"}) {
      std::printf(" %d", reinterpret_cast<int (*)()>(dlsym(plugin, name))());
    }
    dlclose(plugin);
  }
}
