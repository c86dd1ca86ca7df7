package gen

import (
	"go/types"
	"slices"
)

// results is the shape of what a function returns, spelled for messages.
type results string

const (
	returnsNothing    results = "nothing"
	returnsError      results = "error"
	returnsBool       results = "bool"
	returnsValue      results = "V"
	returnsValueError results = "(V, error)"
	returnsAnything   results = "anything"
)

var errorType = types.Universe.Lookup("error").Type()

// matches asks for error itself: a nil *MyError would become an error that is not nil.
func (r results) matches(returned []types.Type, v value) bool {
	switch r {
	case returnsError:
		return len(returned) == 1 && types.Identical(returned[0], errorType)
	case returnsBool:
		return len(returned) == 1 && types.Identical(returned[0].Underlying(), types.Typ[types.Bool])
	case returnsValue:
		return len(returned) == 1 && types.AssignableTo(returned[0], v.typ)
	case returnsValueError:
		return len(returned) == 2 && types.AssignableTo(returned[0], v.typ) && types.Identical(returned[1], errorType)
	case returnsAnything:
		return true
	default:
		return len(returned) == 0
	}
}

// A failure is the result by which a function that returnsAnything says that it has failed.
type failure struct {
	position, outOf int
	isNumber        bool // as a syscall.Errno is, so success is 0 and not nil
}

// findFailure gives the last result that is an error and has a value for success, or nil if none is.
// An object that is an error itself, and returns itself so that calls can be chained, has not failed.
func findFailure(returned []types.Type, selves ...types.Type) *failure {
	for position, result := range slices.Backward(returned) {
		isSelf := func(self types.Type) bool { return types.Identical(result, self) }
		if !types.AssignableTo(result, errorType) {
			continue
		}
		if !types.Identical(result, errorType) && slices.ContainsFunc(selves, isSelf) {
			continue
		}

		basic, isBasic := result.Underlying().(*types.Basic)
		isNumber := isBasic && basic.Info()&types.IsNumeric != 0
		if isNumber || types.AssignableTo(types.Typ[types.UntypedNil], result) {
			return &failure{position: position, outOf: len(returned), isNumber: isNumber}
		}
	}

	return nil
}
