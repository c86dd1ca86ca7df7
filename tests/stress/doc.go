// Package stress loads and races the lock-free path on several processors.
package stress
