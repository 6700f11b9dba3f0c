# The work around Gradle's commands. The first argument names one of these functions.
set -eu

# overlay FROM: links the user's home into $GRADLE_USER_HOME, except for what that already has.
overlay() {
  mkdir -p "$GRADLE_USER_HOME/init.d" "$1/caches" "$1/wrapper"
  for entry in "$1"/* "$1"/init.d/*; do
    name=${entry#"$1"/}
    if [ "$name" != daemon ] && [ -e "$entry" ] && [ ! -e "$GRADLE_USER_HOME/$name" ]; then
      ln -s "$entry" "$GRADLE_USER_HOME/$name"
    fi
  done
}

# fetch FROM DEPS COMMAND...: runs a build with the user's settings, whose downloads go to DEPS.
fetch() {
  mkdir -p "$GRADLE_USER_HOME/caches" "$2/modules-2"
  ln -s "$2/modules-2" "$GRADLE_USER_HOME/caches/modules-2"
  overlay "$1"
  shift 2
  exec "$@"
}

# keep FROM TO: copies a distribution, whole or not at all.
keep() {
  [ ! -e "$2" ] || return 0
  rm -rf "$2.part"
  mkdir -p "${2%/*}"
  cp -RLp "$1" "$2.part"
  mv "$2.part" "$2"
}

# settle FROM [DISTRIBUTION NAME/HASH]: makes $GRADLE_USER_HOME a home for attempts, from the build's.
# The wrapper locks the folder around its distribution, so only the distribution can be a link.
settle() {
  mkdir -p "$GRADLE_USER_HOME/caches"
  for entry in "$1"/caches/*; do
    case ${entry##*/} in
    build-cache-* | '*') ;;
    *) cp -Rp "$entry" "$GRADLE_USER_HOME/caches/" ;;
    esac
  done
  [ $# -gt 1 ] || return 0
  folder=$GRADLE_USER_HOME/wrapper/dists/$3
  mkdir -p "$folder"
  ln -s "$2" "$folder/"
  : >"$folder/${3%/*}.zip.ok"
}

# watch REPORTS COMMAND...: passes SIGQUIT on to the test JVMs of this command, which are the daemon's children.
watch() {
  mark=-Drepro.reports=$1
  shift
  "$@" &
  trap dump QUIT
  wait $!
}

dump() {
  for process in /proc/[0-9]*; do
    if grep -qsF -e "$mark" "$process/cmdline" && grep -qs 'Gradle Test Executor [0-9]' "$process/cmdline"; then
      kill -QUIT "${process#/proc/}"
    fi
  done
  sleep 4 # for the stacks to pass through the daemon
}

"$@"
