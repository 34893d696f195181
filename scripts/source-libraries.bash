# shellcheck shell=bash
# For install-portable and install-windows: the distribution's libraries, built again from its source packages with
# another compiler. The caller sets `root`, and exports CC and CFLAGS.

headers_only=(libcli11-dev libeigen3-dev libfmt-dev libgl-dev libhwy-dev libprotozero-dev librapidxml-dev
              libtomlplusplus-dev libxbyak-dev libxxhash-dev nlohmann-json3-dev)
compiled=(libsqlite3-dev libevent-dev libzstd-dev liblz4-dev zlib1g-dev)

prefix=${root:?}/usr
work=$root/work
cmake_options=()

# Text that changes whenever the installation would.
installation_stamp() {
  echo "$root"
  cat "$0" scripts/source-libraries.bash | cksum
  dpkg-query --show "${headers_only[@]}" "${compiled[@]}"
}

# They are copied because /usr/include also has the headers of this machine's C library.
copy_headers() {
  dpkg-query --listfiles "${headers_only[@]}" | grep -E '^/usr/(include/|share/cmake/|share/doc/.*/copyright$)' |
    sed 's,^/,,' | tar --create --directory / --no-recursion --files-from - | tar --extract --directory "$root"
}

# With lists of its own, apt needs neither root nor a change to the machine's sources.
source_apt() {
  apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$work/sources" \
    -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)" "$@"
}

list_sources() {
  local file
  mkdir -p "$work/sources" "$work/lists/partial"
  for file in /etc/apt/sources.list /etc/apt/sources.list.d/{debian,ubuntu}.sources; do
    [[ ! -f $file ]] || sed -E 's/^deb\s/deb-src /; s/^Types:.*/Types: deb-src/' "$file" >"$work/sources/${file##*/}"
  done
  source_apt update
}

# archive NAME ARGUMENT...: compiles the sources among the arguments into libNAME.a.
archive() {
  local name=$1 flags
  shift
  read -ra flags <<<"$CFLAGS"
  "$CC" "${flags[@]}" -c "$@"
  "${AR:-ar}" rcs "$prefix/lib/lib$name.a" ./*.o
}

# Each of these runs in its library's source folder.
build_libevent-dev() {
  cmake -B out -G Ninja -DCMAKE_BUILD_TYPE=None -DEVENT__LIBRARY_TYPE=STATIC \
    -DEVENT__DISABLE_{OPENSSL,BENCHMARK,TESTS,SAMPLES}=ON "${cmake_options[@]}"
  cmake --build out --target event_core_static event_extra_static
  cp out/lib/libevent_{core,extra}.a "$prefix/lib"
  cp -r include/event2 out/include/event2 "$prefix/include"
}

build_liblz4-dev() {
  archive lz4 lib/lz4.c
  cp lib/lz4.h "$prefix/include"
}

# The options are those of Debian's that change what a statement does. On Windows, a report that is open can then be
# renamed or removed, as on Linux.
build_libsqlite3-dev() {
  env -u CC -u CFLAGS ./configure --disable-tcl
  make sqlite3.c
  sed -i 's/dwShareMode = FILE_SHARE_READ | FILE_SHARE_WRITE/& | FILE_SHARE_DELETE/' sqlite3.c
  grep -q 'dwShareMode = .* | FILE_SHARE_DELETE' sqlite3.c
  archive sqlite3 sqlite3.c -DHAVE_{ISNAN,USLEEP} -DSQLITE_OMIT_LOAD_EXTENSION \
    -DSQLITE_{ENABLE_MATH_FUNCTIONS,LIKE_DOESNT_MATCH_BLOBS,MAX_VARIABLE_NUMBER=250000,SECURE_DELETE,USE_URI}
  cp sqlite3.h "$prefix/include"
}

# warpglass only decompresses, and the rest takes most of the time to compile.
build_libzstd-dev() {
  archive zstd lib/{common,decompress}/*.c -DZSTD_DISABLE_ASM
  cp lib/zstd{,_errors}.h "$prefix/include"
}

build_zlib1g-dev() {
  archive z ./*.c -include unistd.h
  cp zlib.h zconf.h "$prefix/include"
}

# The notice comes last, and so shows that the build worked.
build_library() {
  mkdir "$work/$1"
  cd "$work/$1" || return
  source_apt source "$1"
  cd ./*/ || return
  "build_$1"
  install -D -m 644 debian/copyright "$prefix/share/doc/$1/copyright"
}

install_libraries() {
  local package
  mkdir -p "$work" "$prefix/lib"
  copy_headers
  list_sources
  echo "Building ${compiled[*]} with ${CC##*/}"
  for package in "${compiled[@]}"; do
    (($(jobs -pr | wc -l) < ${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)})) || wait -n || true
    build_library "$package" >"$work/$package.log" 2>&1 &
  done
  wait
  for package in "${compiled[@]}"; do
    [[ ! -f $prefix/share/doc/$package/copyright ]] || continue
    tail -n 20 "$work/$package.log" >&2
    echo "Building $package failed. All its output is in $work/$package.log" >&2
    exit 1
  done
  rm -rf "$work"
}

if ! command -v apt-get >/dev/null; then
  echo "This needs Debian or Ubuntu, whose source packages it builds. \`make install\` works here." >&2
  exit 1
fi
