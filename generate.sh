#!/bin/sh
# Regenerates every generated file that is checked in. With POOLGEN_CHECK=1 it only compares.
set -eu
cd "$(dirname "$0")"

for module in . examples generated/metrics; do
	go -C "$module" generate ./...
done
