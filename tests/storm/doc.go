// Package storm has many goroutines make every kind of call, while hooks stall, fail and panic.
package storm
