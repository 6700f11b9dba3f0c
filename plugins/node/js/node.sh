#!/bin/sh
# Stands in for node on PATH, to load watch.cjs also where a script sets NODE_OPTIONS anew.
here=${0%/*}
case $NODE_OPTIONS in
*/js/watch.cjs*) ;;
*) export NODE_OPTIONS="$NODE_OPTIONS --require \"$here/../js/watch.cjs\"" ;;
esac
set -f
IFS=:
for dir in $PATH; do
  if [ -f "$dir/node" ] && [ -x "$dir/node" ] && [ ! -f "$dir/../js/watch.cjs" ]; then exec "$dir/node" "$@"; fi
done
echo "node: not found" >&2
exit 127
