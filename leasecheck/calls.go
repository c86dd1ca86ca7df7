package leasecheck

import (
	"go/types"
	"regexp"

	"golang.org/x/tools/go/ssa"
)

// The ctrlflow pass knows the functions that never return, but cannot see through an
// interface such as testing.TB, a variable, or a logger whose exit can be replaced.
var (
	endsPath       = regexp.MustCompile(`^(?i:(fatal|panic)(f|ln|w)?|(os)?exit|failnowf?)$`)
	skipsTest      = regexp.MustCompile(`^Skip(f|Now)?$`)
	failsTest      = regexp.MustCompile(`^(Error|Fail)f?$`)
	assertsSuccess = regexp.MustCompile(`^(NoError|NilError|Nil)f?$`)
	wrapsError     = regexp.MustCompile(`^(Join|Wrapf?)$`)
	comparesOnly   = regexp.MustCompile(`^(Not)?Samef?$`)
)

// calleeName is the name by which the source calls a function, a method or a variable.
func calleeName(call *ssa.CallCommon) string {
	if call.IsInvoke() {
		return call.Method.Name()
	}
	load, ok := call.Value.(*ssa.UnOp)
	if !ok {
		return call.Value.Name()
	}
	if field, ok := load.X.(*ssa.FieldAddr); ok {
		if pointer, ok := field.X.Type().Underlying().(*types.Pointer); ok {
			if fields, ok := pointer.Elem().Underlying().(*types.Struct); ok {
				return fields.Field(field.Field).Name()
			}
		}
	}
	return load.X.Name()
}

// isOnTest reports whether call's receiver or first argument is a test, as package testing or testify has it.
func isOnTest(call *ssa.CallCommon) bool {
	if call.IsInvoke() {
		return hasMethods(call.Value.Type(), "FailNow")
	}
	return len(call.Args) > 0 && hasMethods(call.Args[0].Type(), "FailNow")
}

// isFalseOfNil reports whether call is errors.As, or errors.Is with a real error for its target.
func isFalseOfNil(call *ssa.CallCommon, known knowledge) bool {
	fn := call.StaticCallee()
	return fn != nil && (fn.String() == "errors.As" || fn.String() == "errors.Is" && known.isNotNil(call.Args[1]))
}
