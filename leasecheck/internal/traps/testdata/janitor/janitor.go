// Package janitor knows no pool, and runs Evict.
package janitor

func Watch(p interface{ Evict() error }) { go p.Evict() }
