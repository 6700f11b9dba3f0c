# Usage: supervise.sh PLAN node ARGS...
# Runs the tests, and takes repro's signal for them: a blocked Node cannot.
__REPRO_PLAN=$1
export __REPRO_PLAN
shift
trap 'node "${0%/*}/hang.cjs"; exit 1' QUIT
"$@" &
wait $!
status=$?
# A shell turns a signal into a status. Turn the crashes back.
case $status in 134 | 137 | 139) kill -$((status - 128)) $$ ;; esac
exit $status
