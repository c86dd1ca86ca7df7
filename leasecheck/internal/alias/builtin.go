package alias

import (
	"go/types"
	"slices"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// builtinSummary gives the summary of a function whose body would not tell what it does, or nil.
func builtinSummary(fn *types.Func) *Summary {
	switch shape.LeaseMethod(fn) {
	case "Value":
		return &Summary{Results: []Refs{{{Via: leaseValue}}}, Effects: []Effect{{Action: Reads, Via: leaseValue}}}
	case "Return":
		return doing(0, Returns)
	case "Invalidate":
		return doing(0, Invalidates)
	case "Detach":
		return doing(0, Detaches)
	case "Ended":
		return doing(0, Checks)
	}

	if shape.PoolMethod(fn) == "Put" {
		lease := shape.OwnLease(fn.Signature().Params().At(0).Type())
		summary := doing(1, Returns)
		summary.Effects[0].Via = address(lease.Name()) + loadLease

		return summary
	}

	return librarySummary(fn)
}

func librarySummary(fn *types.Func) *Summary {
	if fn.Pkg() == nil {
		return nil
	}

	last := Root(fn.Signature().Params().Len() - 1)
	isMethod := fn.Signature().Recv() != nil
	isStore := slices.Contains([]string{"Store", "Swap", "LoadOrStore", "CompareAndSwap"}, fn.Name())

	switch path := fn.Pkg().Path(); {
	case path == "time" && fn.Name() == "AfterFunc":
		return doing(last, Shares, Keeps)
	case path == "context" && fn.Name() == "WithValue": // few users of the context will ask for the value
		return doing(last, Lends)
	case path == "sync" && fn.Name() == "Put": // whoever gets it next overwrites what it holds
		return doing(1, Keeps)
	case (path == "sync" || path == "sync/atomic") && isMethod && isStore:
		return doing(last+1, Publishes, Keeps)
	default:
		return nil
	}
}

// unknownSummary is that of code that cannot be seen.
func unknownSummary(inputs int) *Summary {
	summary := new(Summary)
	for input := range Root(inputs) {
		summary.Effects = append(summary.Effects, doing(input, Shows, Lends).Effects...)
	}

	return summary
}

func doing(input Root, actions ...Action) *Summary {
	summary := new(Summary)
	for _, action := range actions {
		summary.Effects = append(summary.Effects, Effect{Action: action, Input: input, Always: action.Ends()})
	}

	return summary
}
