#!/bin/sh
# Runs the tests of every module. The arguments go to go test, as in ./test.sh -race.
set -eu
cd "$(dirname "$0")"

for module in . bench examples generated/metrics; do
	go -C "$module" test -timeout 30m "$@" ./...
done

# go test names a skipped test only with -v.
command -v redis-server >/dev/null || echo "skipped: the Redis example's tests, which need redis-server"
