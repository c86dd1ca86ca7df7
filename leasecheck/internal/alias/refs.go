package alias

import (
	"slices"
)

// Refs is all that is known of a value. It is never changed in place.
type Refs []Ref

// maxRefs bounds the work for one value.
const maxRefs = 48

// Itself gives the Refs of a root.
func Itself(root Root) Refs { return Refs{{Root: root}} }

// Is reports whether the value is the root itself.
func (refs Refs) Is(root Root) bool { return slices.Contains(refs, Ref{Root: root}) }

// Any reports whether one matches.
func (refs Refs) Any(matches func(Ref) bool) bool { return slices.ContainsFunc(refs, matches) }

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

// Without gives those that do not match.
func (refs Refs) Without(matches func(Ref) bool) Refs {
	return refs.Where(func(r Ref) bool { return !matches(r) })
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

// Behind gives the Refs of a pointer to this value.
func (refs Refs) Behind() Refs { return refs.heldAt(deref) }
