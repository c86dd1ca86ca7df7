#!/bin/sh
# Regenerates every generated file, in every module. With POOLGEN_CHECK=1 it only compares.
set -eu
cd "$(dirname "$0")"

for module in . bench examples generated/metrics; do
	go -C "$module" generate ./...
done
