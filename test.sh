#!/bin/sh
# Runs the tests of every module, and checks that no generated file is stale.
# The arguments go to go test, as in ./test.sh -race.
set -eu
cd "$(dirname "$0")"

POOLGEN_CHECK=1 ./generate.sh
for module in . docs examples generated/metrics; do
	go -C "$module" test -timeout 30m "$@" ./...
done

# The pool of bench/rivals is not checked in, and git ignores this copy.
POOLGEN_CHECK=0 go -C bench generate ./rivals
go -C bench test -timeout 30m -tags=rivals "$@" ./...

# go test names a skipped test only with -v.
command -v redis-server >/dev/null || echo "skipped: the Redis example's tests, which need redis-server"
command -v promtool >/dev/null || echo "skipped: the test of the manual's PromQL, which needs promtool"
