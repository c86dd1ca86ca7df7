package alias

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// MayWait reports whether a call can be how a function waits for its goroutines.
func (c Call) MayWait() bool {
	isBareFunction := c.Unknown && c.Callee == nil && len(c.Inputs) == 1
	isCancel := isBareFunction && isFrom(c.Function.Type(), "context")

	return c.Waits || c.isNamedWait() || isBareFunction && !isCancel || slices.ContainsFunc(c.Inputs, isPipe)
}

func (c Call) isNamedWait() bool {
	return c.Callee != nil && (strings.HasPrefix(c.Callee.Name(), "Wait") || c.Callee.Name() == "Stop")
}

// isPipe reports whether value is the end of an io.Pipe that reads what a goroutine writes.
func isPipe(value ssa.Value) bool {
	if boxed, ok := value.(*ssa.MakeInterface); ok {
		value = boxed.X
	}

	if value == nil {
		return false
	}

	pointer, ok := value.Type().(*types.Pointer)

	return ok && isNamed(pointer.Elem(), "io", "PipeReader")
}

// IsAwaited reports whether an arm of a select receives something other than a timeout or a context's end.
func IsAwaited(arm *ssa.SelectState) bool {
	if arm.Dir != types.RecvOnly {
		return false
	}

	if call, ok := arm.Chan.(*ssa.Call); ok && call.Call.IsInvoke() && call.Call.Method.FullName() == contextDone {
		return false
	}

	channel, ok := arm.Chan.Type().Underlying().(*types.Chan)

	return !ok || !isNamed(channel.Elem(), "time", "Time")
}

const contextDone = "(context.Context).Done"

func isNamed(t types.Type, path, name string) bool {
	return isFrom(t, path) && types.Unalias(t).(*types.Named).Obj().Name() == name
}

// isFrom reports whether t is a named type of a package.
func isFrom(t types.Type, path string) bool {
	named, ok := types.Unalias(t).(*types.Named)

	return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == path
}
