//go:build go1.22

// Package minmax stands in for the builtins min and max, which many packages hide with functions of their own.
package minmax

import "cmp"

// Min returns the smaller of a and b.
func Min[T cmp.Ordered](a, b T) T {
	if a < b {
		return a
	}

	return b
}

// Max returns the larger of a and b.
func Max[T cmp.Ordered](a, b T) T {
	if a > b {
		return a
	}

	return b
}
