package model

import (
	"reflect"
	"slices"
	"time"
)

// choices is one way through the points at which the contract leaves a step free.
type choices struct {
	made   []choice
	passed int // in this attempt at the step
}

type choice struct{ taken, of int }

// choose gives a number from 0 to n-1. The step is tried again with each of the others.
func (c *choices) choose(n int) int {
	if c.passed == len(c.made) {
		c.made = append(c.made, choice{of: n})
	}
	c.passed++

	return c.made[c.passed-1].taken
}

func (c *choices) either() bool { return c.choose(2) == 1 }

// within answers a question that the contract settles only if it surely holds, or cannot.
func (c *choices) within(surely, possibly bool) bool { return surely || possibly && c.either() }

// advance moves on to the next way, if there is one.
func (c *choices) advance() bool {
	c.passed = 0

	for last := len(c.made) - 1; last >= 0; last-- {
		c.made[last].taken++
		if c.made[last].taken < c.made[last].of {
			return true
		}
		c.made = c.made[:last]
	}

	return false
}

// chooseSome gives any n of the values, in their order, or all if there are no more.
func chooseSome[T any](c *choices, n int, values []T) (some []T) {
	for i, value := range values {
		missing := n - len(some)
		if c.within(missing >= len(values)-i, missing > 0) {
			some = append(some, value)
		}
	}

	return some
}

// explain tries a step from each state that the pool may be in, in every way that the contract allows.
// It returns the states that fit what was seen. They differ only in what no call has shown yet.
func explain[S any](states []S, try func(S, *choices) (next S, fits bool)) (fitting []S) {
	for _, state := range states {
		c := &choices{}

		for more := true; more; more = c.advance() {
			next, fits := try(state, c)

			isSame := func(other S) bool { return reflect.DeepEqual(next, other) }
			if fits && !slices.ContainsFunc(fitting, isSame) {
				fitting = append(fitting, next)
			}
		}
	}

	return fitting
}

// lengths is the range of some lengths of time. However the pool averages them, its estimate lies in it.
type lengths struct {
	least, most time.Duration
	hasAny      bool
}

func (l *lengths) note(length time.Duration) {
	if !l.hasAny {
		*l = lengths{length, length, true}
	}

	l.least = min(l.least, length)
	l.most = max(l.most, length)
}

func countIf[T any](values []T, counts func(T) bool) (n int) {
	for _, value := range values {
		if counts(value) {
			n++
		}
	}

	return n
}

// earliestAfter returns the first of the instants that is later than now. There must be one.
func earliestAfter(now time.Duration, instants []time.Duration) time.Duration {
	isPast := func(at time.Duration) bool { return at <= now }

	return slices.Min(slices.DeleteFunc(instants, isPast))
}
