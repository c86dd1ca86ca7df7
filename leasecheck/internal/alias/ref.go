package alias

import (
	"go/types"
	"strings"
)

// A Root is where the values that are being followed come from. One that is not negative is the number of a
// function's input: its parameters, the receiver first, and then the variables that it captures.
type Root int

const (
	// Lease is the lease of the loan that is being checked.
	Lease Root = -1 - iota
	// Object is the object of that loan.
	Object
	// Ender is a function or an interface that ends the loan. Via names the method, or is empty.
	Ender
	// MayEnder is an Ender that does not always do so.
	MayEnder
)

// A Ref says that a value holds, at the place At, what the path Via reaches from Root.
// With an empty At, the value is that thing itself, or points into it.
type Ref struct {
	At   Path
	Root Root
	Via  Path
}

// InField gives the Ref of a struct, or of a pointer to one, that holds a root in a field.
func InField(holder types.Type, name string, root Root) Ref {
	if _, isPointer := holder.Underlying().(*types.Pointer); isPointer {
		return Ref{At: deref + field(name), Root: root}
	}

	return Ref{At: field(name), Root: root}
}

// IsDirect reports whether the value is the thing, and does not just hold it.
func (r Ref) IsDirect() bool { return r.At == "" }

// IsShallow reports whether the value is the thing, or has it in a field of its own.
func (r Ref) IsShallow() bool { return strings.Count(string(r.At), fieldMark) <= 1 }

// IsObject reports whether the thing is the loan's object itself.
func (r Ref) IsObject() bool { return r.Root == Object && r.Via == "" }

// IsMemory reports whether the thing is the loan's object, or memory that its next borrower will use.
func (r Ref) IsMemory() bool { return r.Root == Object && r.Via.lastLoad() != loadPart }

// IsEnder reports whether the thing is a function or an interface by which the loan can be ended.
func (r Ref) IsEnder() bool { return r.Root == Ender || r.Root == MayEnder }

// Method names the method by which an Ender ends the loan. For a function it is "".
func (r Ref) Method() string { return strings.TrimPrefix(string(r.Via), "/") }

func (r Ref) isTooDeep() bool { return r.At.depth() > maxDepth || r.At.steps() > maxSteps }
func (r Ref) isInput() bool   { return r.Root >= 0 }
func (r Ref) isOfLoan() bool  { return r.Root < 0 }

// isElement reports whether the thing is in a collection or a variable, and not in a field.
func (r Ref) isElement() bool { return strings.HasSuffix(string(r.At), string(deref)) }

// IsListedObject reports whether the thing is the object, after it has been in a collection. See writeElement.
func (r Ref) IsListedObject() bool { return r.Root == Object && r.Via == listed }

// HoldsMemory reports whether the value is not the loan's memory, and holds some.
func (r Ref) HoldsMemory() bool { return r.IsMemory() && !r.IsDirect() }

// IsLease reports whether the thing is the loan's lease.
func (r Ref) IsLease() bool { return r.Root == Lease }

// IsAddressOf reports whether the value is the address of a field of the loan's object.
func (r Ref) IsAddressOf(name string) bool { return r == Ref{Root: Object, Via: address(name)} }
