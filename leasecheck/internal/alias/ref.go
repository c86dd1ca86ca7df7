package alias

import (
	"go/types"
	"slices"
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

// Refs is all that is known of a value. It is never changed in place.
type Refs []Ref

// maxRefs bounds the work for one value.
const maxRefs = 48

// Itself gives the Refs of a root.
func Itself(root Root) Refs { return Refs{{Root: root}} }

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

func (r Ref) isInput() bool  { return r.Root >= 0 }
func (r Ref) isOfLoan() bool { return r.Root < 0 }

// follow gives the Ref of the value that one step leads to, if that still has to do with the root.
func (r Ref) follow(step Path) (Ref, bool) {
	if r.IsDirect() {
		return r.extend(step)
	}

	var ok bool
	switch {
	case step.isLoad():
		r.At, ok = r.At.after(deref)
	case step.isField():
		r.At, ok = r.At.after(step)
	case step.isAddress() && r.At == deref: // the thing is a struct, and the value a variable that holds it
		return r.extend(step.asField())
	case step.isAddress():
		r.At, ok = r.At.after(deref + step.asField())
		r.At = deref + r.At
	default:
		ok = step == wiped
	}

	return r, ok
}

// extend goes one step further from the root. From an input it can take several at once.
func (r Ref) extend(step Path) (Ref, bool) {
	switch {
	case r.Root == Lease:
		return Ref{At: r.At, Root: Object}, step == leaseValue
	case r.IsEnder():
		return r, false
	case r.Root == Object && step == loadLease:
		return Ref{At: r.At, Root: Lease}, r.Via.steps() == 1
	case r.Root == Object && leavesObject(r.Via, step):
		return r, false
	}

	if r.isInput() && r.Via.depth()+step.depth() > maxDepth || r.Via.steps() > maxSteps {
		return r, false
	}

	r.Via += step

	return r, true
}

// leavesObject reports whether a step leads to something that the object does not keep for its next loan.
func leavesObject(via, step Path) bool {
	if step.isLoad() {
		return step == loadForeign || strings.Contains(string(via), string(wiped))
	}

	return step == leaseValue || step.isField()
}

// Follow gives the Refs of the value that a path leads to.
func (refs Refs) Follow(path Path) Refs {
	if path == "" {
		return refs
	}

	var followed Refs
	for _, ref := range refs {
		if ref, ok := ref.followAll(path); ok {
			followed = append(followed, ref)
		}
	}

	return followed
}

func (r Ref) followAll(path Path) (_ Ref, ok bool) {
	for path != "" {
		if r.IsDirect() && r.isInput() {
			return r.extend(path)
		}

		var step Path
		step, path = path.cut()

		if r, ok = r.follow(step); !ok {
			return r, false
		}
	}

	return r, true
}

// heldAt gives the Refs of a value that holds this one at a place.
func (refs Refs) heldAt(place Path) Refs {
	if place == "" {
		return refs
	}

	var held Refs
	for _, ref := range refs {
		ref.At = place + ref.At
		held = append(held, ref)
	}

	return held
}

// With gives the union.
func (refs Refs) With(more Refs) Refs {
	if len(refs) == 0 {
		return more
	}

	refs = slices.Clip(refs)
	for _, ref := range more {
		if !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}

	return refs
}

// Where gives those that match.
func (refs Refs) Where(matches func(Ref) bool) Refs {
	var found Refs
	for _, ref := range refs {
		if matches(ref) {
			found = append(found, ref)
		}
	}

	return found
}

// Any reports whether one matches.
func (refs Refs) Any(matches func(Ref) bool) bool { return slices.ContainsFunc(refs, matches) }

// Is reports whether the value is the root itself.
func (refs Refs) Is(root Root) bool { return slices.Contains(refs, Ref{Root: root}) }

// Behind gives the Refs of a pointer to this value.
func (refs Refs) Behind() Refs { return refs.heldAt(deref) }

// IsElement reports whether the thing is an element of the value, as an argument of a variadic call is.
func (r Ref) IsElement() bool { return r.At == deref }

// IsAddressOf reports whether the value is the address of a field of the loan's object.
func (r Ref) IsAddressOf(name string) bool { return r == Ref{Root: Object, Via: address(name)} }
