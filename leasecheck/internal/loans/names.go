package loans

import (
	"go/types"
	"regexp"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// The ctrlflow pass knows the functions that never return, but cannot see through an
// interface such as testing.TB, a variable, or a logger whose exit can be replaced.
var (
	endsPath       = regexp.MustCompile(`^(?i:(fatal|panic)(f|ln|w)?|(os)?exit|failnowf?)$`)
	skipsTest      = regexp.MustCompile(`^Skip(f|Now)?$`)
	failsTest      = regexp.MustCompile(`^(Error|Fail)f?$`)
	assertsSuccess = regexp.MustCompile(`^(NoError|NilError|Nil)f?$`)
	wrapsError     = regexp.MustCompile(`^(Join|Wrapf?)$`)
	comparesOnly   = regexp.MustCompile(`^(Not)?(Same|Nil)f?$`)
)

// isOnTest reports whether call's receiver or first argument is a test, as package testing or testify has it.
func isOnTest(call *ssa.CallCommon) bool {
	if call.IsInvoke() {
		return shape.HasMethods(call.Value.Type(), "FailNow")
	}
	return len(call.Args) > 0 && shape.HasMethods(call.Args[0].Type(), "FailNow")
}

// isFalseOfNil reports whether call is errors.As, or errors.Is with a real error for its target.
func isFalseOfNil(call *ssa.CallCommon, known knowledge) bool {
	fn := call.StaticCallee()
	return fn != nil && (fn.String() == "errors.As" || fn.String() == "errors.Is" && known.isNotNil(call.Args[1]))
}

// leaseMethod names the method that call calls on a lease, which is then its first argument.
func leaseMethod(call *ssa.CallCommon) string {
	fn := call.StaticCallee()
	if fn == nil || len(fn.FreeVars) > 0 { // a method value has captured its lease
		return ""
	}

	declared, ok := fn.Object().(*types.Func)
	if !ok {
		return ""
	}

	return shape.LeaseMethod(declared)
}
