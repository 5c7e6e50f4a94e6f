#!/bin/sh
# check.sh PROGRAM... -- COMMAND...
# Runs those PROGRAMs that are Check suites (in tests/unit), then the COMMAND that runs the VM
# tests, and ends with one line of totals.
set -u
log=$(mktemp) || exit 1
trap 'rm -f "$log" "$log.status"' EXIT
passed=0 failed=0 skipped=0 suites=0

# run_counted TOTALS COMMAND...: TOTALS is an awk program that finds "passed failed skipped" in
# the output. A command that fails, or runs nothing, counts as a failure even if it reports none.
run_counted() {
    totals=$1
    shift
    { "$@" 2>&1; echo $? >"$log.status"; } | tee "$log"
    read -r good bad left <<END
$(awk "$totals END { print good + 0, bad + 0, left + 0 }" "$log")
END
    status=$(cat "$log.status")
    if [ "$bad" = 0 ] && { [ "$status" != 0 ] || [ $((good + left)) = 0 ]; }; then
        echo "failed: $* (exit status $status, $good passed)"
        bad=1
    fi
    passed=$((passed + good)) failed=$((failed + bad)) skipped=$((skipped + left))
}

# shellcheck disable=SC2016 # awk's fields
check_totals='/^[0-9]+%: Checks: / { good += $3 - $5 - $7; bad += $5 + $7 }'
# shellcheck disable=SC2016
vm_totals='/^[0-9]+ passed, [0-9]+ failed, [0-9]+ skipped$/ { good = $1; bad = $3; left = $5 }'

while [ "$1" != -- ]; do
    case $1 in tests/unit/*)
        run_counted "$check_totals" env CK_VERBOSITY=normal "./$1"
        suites=$((suites + 1))
    esac
    shift
done
shift
if [ $suites = 0 ]; then
    echo "skipped: the C unit tests, which need Check (Debian package: check)"
    skipped=1
fi
run_counted "$vm_totals" "$@"

echo
echo "C and VM tests together:"
echo "$passed passed, $failed failed, $skipped skipped"
[ $failed = 0 ]
