// Package templates holds the text that is the same for every pool. The files
// are in the folder pool, which is also a package, so that they can be compiled and tested.
package templates

import "embed"

// The templates of each generated file, in the order they appear in it.
// A new template goes in one of these lists, and in a go:embed line below.
var (
	Pool = []string{
		"pool.go", "config.go", "settings.go", "factory.go", "errors.go", "lease.go", "borrow.go",
		"return.go", "make.go", "hooks.go", "destroy.go", "slots.go", "front.go", "lanes.go",
		"tiers.go", "seal.go", "idle.go", "queue.go", "waiters.go", "evict.go", "alarm.go",
		"workers.go", "maintain.go", "background.go", "leak.go", "stats.go", "close.go",
	}
	Benchmarks = []string{"benchmark.go", "benchmark_bounded.go", "benchmark_unbounded.go", "cond.go"}
	Prometheus = []string{"prometheus.go"}
	OTel       = []string{"otel.go"}
)

// Files holds the templates, and not the tests and stand-ins beside them.
//
//go:embed pool/pool.go pool/config.go pool/factory.go pool/errors.go pool/lease.go pool/borrow.go
//go:embed pool/return.go pool/make.go pool/hooks.go pool/front.go pool/idle.go pool/slots.go
//go:embed pool/waiters.go pool/evict.go pool/background.go pool/leak.go pool/stats.go pool/close.go
//go:embed pool/settings.go pool/destroy.go pool/lanes.go pool/tiers.go pool/seal.go pool/queue.go pool/alarm.go
//go:embed pool/workers.go pool/maintain.go
//go:embed pool/benchmark.go pool/benchmark_bounded.go pool/benchmark_unbounded.go pool/cond.go
//go:embed pool/prometheus.go pool/otel.go
var Files embed.FS
