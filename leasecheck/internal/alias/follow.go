package alias

import (
	"strings"
)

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

	isTooDeep := r.isInput() && r.Via.depth()+step.depth() > maxDepth
	if isTooDeep || r.Via.steps() > maxSteps {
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
