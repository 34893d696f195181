// clearing_wrapper ROUTE: clears its environment, then runs `env KEPT=1` by the named function, or else
// leaves by it. Its hook prints "leaving".
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

int main(int /*count*/, char** arguments) {
  const std::string_view route = arguments[1];
  const char* path = "/usr/bin/env";
  char name[] = "env";
  char setting[] = "KEPT=1";
  char* const words[] = {name, setting, nullptr};
  char* const nothing[] = {nullptr};
  clearenv();
  const auto on_leaving = reinterpret_cast<void (*)(void (*)())>(dlsym(RTLD_DEFAULT, "warpglass_on_leaving"));
  on_leaving([] { dprintf(STDOUT_FILENO, "leaving\n"); });
  if (route == "_exit") _exit(0);
  if (route == "_Exit") std::_Exit(0);

  if (route == "execl") execl(path, name, setting, nullptr);
  if (route == "execle") execle(path, name, nullptr, &words[1]);
  if (route == "execlp") execlp(name, name, setting, nullptr);
  if (route == "execv") execv(path, words);
  if (route == "execve") execve(path, words, nothing);
  if (route == "execveat") execveat(AT_FDCWD, path, words, nothing, 0);
  if (route == "execvp") execvp(name, words);
  if (route == "execvpe") execvpe(name, words, nothing);
  if (route == "fexecve") fexecve(open(path, O_RDONLY), words, nothing);
  if (route == "system") return std::system("env KEPT=1");
  if (route == "popen") return pclose(popen("env KEPT=1", "w"));

  pid_t child = 0;
  if (route == "posix_spawn") posix_spawn(&child, path, nullptr, nullptr, words, nothing);
  if (route == "posix_spawnp") posix_spawnp(&child, name, nullptr, nullptr, words, nullptr);
  if (route == "vfork" && vfork() == 0) _exit(execve(path, words, nothing));
  return wait(nullptr) > 0 ? 0 : 1;
}
