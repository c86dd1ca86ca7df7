// Package conformance replays traces that were recorded from commons-pool 1.6.
package conformance
