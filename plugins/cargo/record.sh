# Cargo runs this in place of each test executable, with the folder and variables that the
# tests would get. It writes those down, and the tests' names, in files beside itself.
record=$(mktemp -d "${0%/*}/record.XXXXXX") || exit
printf '%s\0' "$1" "$PWD" >"$record/place"
# Some shells drop a variable such as CARGO_BIN_EXE_my-tool.
cat "/proc/$$/environ" >"$record/env" 2>/dev/null || env -0 >"$record/env"

# A quiet cargo passes --quiet to libtest and to no other harness.
case " $* " in
*" --quiet "*) ;;
*) exit 0 ;;
esac

# libtest unlocks its JSON for any value so far. Only 1 also unlocks a compiler that a test runs.
for value in "${RUSTC_BOOTSTRAP:-libtest_only}" 1; do
  if RUSTC_BOOTSTRAP=$value "$1" -Zunstable-options --list >"$record/list" 2>&1; then
    printf %s "$value" >"$record/unlock"
    break
  fi
done
