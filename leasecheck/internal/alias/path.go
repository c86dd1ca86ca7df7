package alias

import "strings"

// A Path leads from one value to another. Each step starts with a slash.
type Path string

// An element of a slice, array or map counts as what the collection points to, so indexing is no step.
const (
	deref    Path = "/*"  // in Ref.At: behind a pointer
	captured Path = "/()" // in Ref.At: inside a closure

	// In Ref.Via, a load says what the loaded pointer is to the object that holds it.
	loadOwn     Path = "/*own"     // memory that the object uses again in its next loan
	loadPart    Path = "/*part"    // fixed when the object was made, and may lead to such memory
	loadForeign Path = "/*foreign" // the object only refers to it
	loadLease   Path = "/*lease"   // the object's own lease

	wiped      Path = "/wiped"  // follows the address of a struct field that is zeroed between loans
	listed     Path = "/listed" // the object, once it has been in a collection
	leaseValue Path = "/value"  // from a lease to its object

	fieldMark   = "/."
	addressMark = "/&"
)

// These cut off the paths through recursive types, and keep summaries small.
const (
	maxDepth = 3 // pointers
	maxSteps = 12
)

func field(name string) Path   { return Path(fieldMark + name) }
func address(name string) Path { return Path(addressMark + name) }

// cut splits off the first step.
func (p Path) cut() (step, rest Path) {
	end := strings.IndexByte(string(p[1:]), '/')
	if end < 0 {
		return p, ""
	}

	return p[:end+1], p[end+1:]
}

// cutLast splits off the last step.
func (p Path) cutLast() (rest, step Path) {
	start := strings.LastIndexByte(string(p), '/')

	return p[:start], p[start:]
}

// after gives what follows prefix, if p starts with all of its steps.
func (p Path) after(prefix Path) (rest Path, ok bool) {
	text, ok := strings.CutPrefix(string(p), string(prefix))

	return Path(text), ok && (text == "" || text[0] == '/')
}

func (p Path) startsWith(prefix Path) bool {
	_, ok := p.after(prefix)

	return ok
}

func (p Path) steps() int      { return strings.Count(string(p), "/") }
func (p Path) isLoad() bool    { return strings.HasPrefix(string(p), string(deref)) }
func (p Path) isField() bool   { return strings.HasPrefix(string(p), fieldMark) }
func (p Path) isAddress() bool { return strings.HasPrefix(string(p), addressMark) }

// depth counts the pointers that p goes through. A lease is a value.
func (p Path) depth() int {
	return strings.Count(string(p), string(deref)) - strings.Count(string(p), string(loadLease))
}

// asField turns the step to a field's address into the step to the field.
func (p Path) asField() Path { return field(string(p[len(addressMark):])) }

// lastLoad gives the last step that is a load, or "".
func (p Path) lastLoad() Path {
	start := strings.LastIndex(string(p), string(deref))
	if start < 0 {
		return ""
	}

	step, _ := p[start:].cut()

	return step
}

// seenFromStart takes a place in the value at the end of p, and gives the same place in the value at its start.
func (p Path) seenFromStart(place Path) (Path, bool) {
	for p != "" {
		var step Path
		p, step = p.cutLast()

		switch {
		case step.isLoad():
			place = deref + place
		case step.isField():
			place = step + place
		case step.isAddress():
			inField, ok := place.after(deref)
			if !ok {
				return "", false
			}

			place = deref + step.asField() + inField
		case step == leaseValue:
			return "", false
		}
	}

	return place, true
}

// IsInObject reports whether p ends at the lease that an object holds of its own loan.
func (p Path) IsInObject() bool { return p.lastLoad() == loadLease }
