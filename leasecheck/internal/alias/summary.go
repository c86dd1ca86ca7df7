package alias

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// A Summary is what a function does with its inputs. The roots of its Refs are those inputs.
type Summary struct {
	Results []Refs // what each result holds
	Stored  []Refs // what each input holds afterwards, of the others
	Effects []Effect
	Waits   bool // it may wait for another goroutine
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
	// Shares leaves it with a goroutine, a channel or a package-level variable.
	Shares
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
)

// Ends reports whether the action ends a loan, and the object with it.
func (a Action) Ends() bool { return a == Returns || a == Invalidates }

// MayEnd reports whether the function ends a loan on some path.
func (s *Summary) MayEnd() bool {
	return slices.ContainsFunc(s.Effects, func(e Effect) bool { return e.Action.Ends() || e.Action == Detaches })
}

// unknownSummary is that of code that cannot be seen.
func unknownSummary(inputs int) *Summary {
	summary := new(Summary)
	for input := range Root(inputs) {
		summary.Effects = append(summary.Effects, Effect{Action: Shows, Input: input}, Effect{Action: Lends, Input: input})
	}

	return summary
}

// builtinSummary gives the summary of a function whose body would not tell what it does, or nil.
func builtinSummary(fn *types.Func) *Summary {
	switch shape.LeaseMethod(fn) {
	case "Value":
		return &Summary{Results: []Refs{{{Via: leaseValue}}}}
	case "Return":
		return &Summary{Effects: []Effect{{Action: Returns, Always: true}}}
	case "Invalidate":
		return &Summary{Effects: []Effect{{Action: Invalidates, Always: true}}}
	case "Detach":
		return &Summary{Effects: []Effect{{Action: Detaches}}}
	case "Ended":
		return new(Summary)
	}

	if shape.PoolMethod(fn) == "Put" {
		lease := shape.OwnLease(fn.Signature().Params().At(0).Type())

		return &Summary{Effects: []Effect{{Action: Returns, Input: 1, Via: address(lease.Name()) + loadLease, Always: true}}}
	}

	if fn.Name() == "AfterFunc" && fn.FullName() == "time.AfterFunc" {
		return &Summary{Effects: []Effect{{Action: Shares, Input: 1}, {Action: Keeps, Input: 1}}}
	}

	return nil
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
			if effect.Input == 0 || effect.Action == Shares && isMissing {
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
