package alias

import (
	"fmt"
	"slices"
)

// A Summary is what a function does with its inputs. The roots of its Refs are those inputs.
type Summary struct {
	Results []Refs // what each result holds
	Stored  []Refs // what each input holds afterwards, of the others
	Effects []Effect
	Waits   bool // it, or a function of its package that it calls, may wait for another goroutine
}

// AFact marks a Summary as a fact about a function.
func (*Summary) AFact() {}

func (s *Summary) String() string { return fmt.Sprint(*s) }

// An Effect is done to what the path Via reaches from an input.
type Effect struct {
	Action Action
	Input  Root
	Via    Path
	Always bool // it happens in every call. Only Replaces, Returns and Invalidates can say so
}

// An Action is a kind of Effect.
type Action int

const (
	// Reads loads the value, and uses it.
	Reads Action = iota
	// Shows passes it to unknown code, which may read all that it holds.
	Shows
	// Replaces stores something else at the address.
	Replaces
	// Shares leaves it with a goroutine or a channel.
	Shares
	// Publishes leaves it in a package-level variable, or in a container of package sync.
	Publishes
	// Lends passes it to unknown code, which may end a lease in it.
	Lends
	// Keeps puts it where it cannot be followed.
	Keeps
	// Returns calls Return on the lease, or on some paths Invalidate.
	Returns
	// Invalidates calls Invalidate on it.
	Invalidates
	// Detaches calls Detach on it.
	Detaches
	// Checks calls Ended on it.
	Checks
)

// Ends reports whether the action ends a loan, and the object with it.
func (a Action) Ends() bool { return a == Returns || a == Invalidates }

// MayEnd reports whether the function ends a loan on some path.
func (s *Summary) MayEnd() bool {
	return slices.ContainsFunc(s.Effects, func(e Effect) bool { return e.Action.Ends() || e.Action == Detaches })
}

// Changes reports whether the function may store to an input, or give it to code that does.
func (s *Summary) Changes(input Root) bool {
	return slices.ContainsFunc(s.Effects, func(e Effect) bool {
		isInInput := e.Input == input && e.Via.depth() == 0

		return isInInput && (e.Action == Replaces || e.Action == Lends || e.Action == Keeps)
	})
}

// merged gives the summary of an interface's method from those of its implementations.
// Each has another receiver, so nothing is known of that.
func merged(summaries []*Summary, results int) *Summary {
	all := unknownSummary(1)
	all.Results = make([]Refs, results)
	isOfParameter := func(r Ref) bool { return r.Root > 0 }

	for _, summary := range summaries {
		all.Waits = all.Waits || summary.Waits

		for i, refs := range summary.Results {
			all.Results[i] = all.Results[i].With(refs.Where(isOfParameter))
		}

		for _, effect := range summary.Effects {
			isMissing := slices.ContainsFunc(summaries, func(other *Summary) bool {
				return !slices.Contains(other.Effects, effect)
			})
			escapes := effect.Action == Shares || effect.Action == Publishes
			if effect.Input == 0 || escapes && isMissing {
				continue
			}

			effect.Always = effect.Always && !isMissing
			if !slices.Contains(all.Effects, effect) {
				all.Effects = append(all.Effects, effect)
			}
		}
	}

	return all
}
