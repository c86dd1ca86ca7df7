// Package metrics is the sample of -metrics: pools of two types and a keyed pool, each
// with both exporters. It is a module of its own, so that poolgen requires
// neither system.
package metrics

//go:generate go tool poolgen -type Conn -key string -metrics prometheus,otel -bench=false
//go:generate go tool poolgen -type Buffer -metrics prometheus,otel -bench=false

// Conn stands for a connection.
type Conn struct{ Broken bool }

// Buffer stands for memory.
type Buffer struct{ Bytes []byte }
