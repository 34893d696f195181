// Starts a program with an empty environment, out of any preloaded library's sight.
#include <unistd.h>

int main(int argc, char** argv) {
  char* nothing[] = {0};
  return argc > 1 ? execve(argv[1], argv + 1, nothing) : 2;
}
