package alias

import (
	"go/token"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// A Write is a change to memory: Holder now holds Refs.
type Write struct {
	Holder ssa.Value
	Refs   Refs
}

// Write runs a Store or a MapUpdate.
func (s *State) Write(instruction ssa.Instruction) Write {
	if update, ok := instruction.(*ssa.MapUpdate); ok {
		s.lose(s.Of(update.Key))

		if isFromRange(update.Key) { // the loop replaces every element
			s.clear(update.Map, deref)
		}

		return s.writeElement(update.Map, s.Of(update.Value))
	}

	store := instruction.(*ssa.Store)
	stored := s.Of(store.Val)

	// An element with a constant index is part of a literal, and leaves the others alone.
	indexed, isElement := store.Addr.(*ssa.IndexAddr)
	if !isElement || !isConstant(indexed.Index) {
		s.clear(store.Addr, deref)
	}

	if isElement {
		return s.writeElement(store.Addr, stored)
	}

	s.takeAway(s.replaced(store))

	if !isLocal(store) {
		s.lose(stored.Where(func(r Ref) bool { return !s.isWithin(store.Addr, r) }))
	}

	write := Write{Holder: store.Addr, Refs: stored.heldAt(deref)}
	s.Add(write.Holder, write.Refs)

	return write
}

func isFromRange(key ssa.Value) bool {
	extract, ok := key.(*ssa.Extract)
	if !ok {
		return false
	}

	_, ok = extract.Tuple.(*ssa.Next)

	return ok
}

func isConstant(value ssa.Value) bool {
	_, ok := value.(*ssa.Const)

	return ok
}

// writeElement follows only memory into a collection. One element stands for all, so what is done to a lease in it
// may as well be done to another.
func (s *State) writeElement(collection ssa.Value, stored Refs) Write {
	s.lose(stored)

	var memory Refs
	for _, ref := range stored {
		if ref.IsObject() {
			ref.Via = listed
		}

		if !ref.isOfLoan() || ref.Root == Object {
			memory = append(memory, ref)
		}
	}

	write := Write{Holder: collection, Refs: memory.heldAt(deref)}
	s.Add(write.Holder, write.Refs)

	return write
}

// replaced gives the address of a store, unless what is stored comes from there, as in x.buf = append(x.buf, b).
func (s *State) replaced(store *ssa.Store) Refs {
	return s.Of(store.Addr).Where(func(address Ref) bool {
		comesFromThere := func(r Ref) bool { return r.Root == address.Root && r.Via.startsWith(address.Via) }

		return address.IsDirect() && !s.Of(store.Val).Any(comesFromThere)
	})
}

// wipedLease gives the address of an object's own lease, if a store of the whole struct does not keep that.
func (s *State) wipedLease(store *ssa.Store) Refs {
	lease := shape.OwnLease(store.Addr.Type())
	if lease == nil || s.Of(store.Val).Any(func(r Ref) bool { return r.At == field(lease.Name()) }) {
		return nil
	}

	return s.Of(store.Addr).Follow(address(lease.Name()))
}

// takeAway notes that the memory which an object had at an address is no longer the object's.
func (s *State) takeAway(address Refs) {
	for _, old := range address.Where(Ref.IsDirect) {
		s.Forget(func(_ ssa.Value, r Ref) bool {
			rest, ok := r.Via.after(old.Via)

			return ok && r.Root == old.Root && rest.lastLoad() == loadOwn
		})
	}
}

// isWithin reports whether address is in the same input or loan that ref comes from.
func (s *State) isWithin(address ssa.Value, ref Ref) bool {
	return s.Of(address).Any(func(a Ref) bool {
		return a.IsDirect() && (a.Root == ref.Root || a.isOfLoan() && ref.Root == Object)
	})
}

// isLocal reports whether a store is to a variable or a struct that nothing outside its function can have reached yet.
func isLocal(store *ssa.Store) bool {
	variable, ok := allocationOf(store.Addr)

	return ok && !slices.ContainsFunc(*variable.Referrers(), func(user ssa.Instruction) bool {
		return passesOn(user, variable) && !Precedes(store, user)
	})
}

func passesOn(user ssa.Instruction, variable ssa.Value) bool {
	switch user := user.(type) {
	case *ssa.FieldAddr, *ssa.UnOp, *ssa.DebugRef, *ssa.Return:
		return false
	case *ssa.Store:
		return user.Val == variable
	case *ssa.MakeClosure:
		return !IsRunInPlace(user)
	default:
		return true
	}
}

// Precedes reports whether every path to later passes through earlier.
func Precedes(earlier, later ssa.Instruction) bool {
	block := earlier.Block()
	if block != later.Block() {
		return block.Dominates(later.Block())
	}

	return slices.Index(block.Instrs, earlier) < slices.Index(block.Instrs, later)
}

// Add makes holder, and each value that it was reached from, hold more. What a thing holds of itself is left out.
func (s *State) Add(holder ssa.Value, more Refs) {
	for _, ref := range more {
		if s.isWithin(holder, ref) {
			continue
		}

		for outer, place := range holders(holder, ref.At) {
			s.Set(outer, s.Of(outer).With(Refs{{At: place, Root: ref.Root, Via: ref.Via}}))
		}
	}
}

// Found notes that a load has found something in memory, so that another load of the same place finds it too.
func (s *State) Found(load *ssa.UnOp, refs Refs) {
	for outer := range holders(load.X, deref) {
		if _, isElement := outer.(*ssa.IndexAddr); isElement {
			return
		}
	}

	s.Add(load.X, refs.heldAt(deref))
}

// clear forgets what holder has at a place.
func (s *State) clear(holder ssa.Value, place Path) {
	for outer, place := range holders(holder, place) {
		for _, old := range s.Of(outer) {
			inside, ok := old.At.after(place)
			if !ok {
				continue
			}

			// Other values may point to the same struct.
			_, last := place.cutLast()
			s.Forget(func(value ssa.Value, r Ref) bool {
				isSameField := last.isField() && strings.HasSuffix(string(r.At), string(last+inside))
				isSamePlace := value == outer && r.At == old.At

				return r.Root == old.Root && r.Via == old.Via && (isSameField || isSamePlace)
			})
		}
	}
}

// holders gives value and each value that it was reached from, with a place in the first as each of them has it.
func holders(value ssa.Value, place Path) iter.Seq2[ssa.Value, Path] {
	return func(yield func(ssa.Value, Path) bool) {
		for value != nil && yield(value, place) {
			var step Path
			value, step = reachedFrom(value)

			var ok bool
			if place, ok = step.seenFromStart(place); !ok {
				return
			}
		}
	}
}

// Base gives the first value from which holder was reached.
func Base(holder ssa.Value) ssa.Value {
	for {
		outer, _ := reachedFrom(holder)
		if outer == nil {
			return holder
		}

		holder = outer
	}
}

// IsBehindPointer reports whether holder was reached from its Base through a load.
func IsBehindPointer(holder ssa.Value) bool {
	outer, step := reachedFrom(holder)

	return outer != nil && (step.isLoad() || IsBehindPointer(outer))
}

func reachedFrom(value ssa.Value) (outer ssa.Value, step Path) {
	switch v := value.(type) {
	case *ssa.FieldAddr:
		if selected := fieldAt(v.X, v.Field); selected != nil {
			return v.X, address(selected.Name())
		}
	case *ssa.Field:
		if selected := fieldAt(v.X, v.Field); selected != nil {
			return v.X, field(selected.Name())
		}
	case *ssa.UnOp:
		if v.Op == token.MUL {
			return v.X, loadForeign
		}
	case *ssa.Extract:
		if assertion, ok := v.Tuple.(*ssa.TypeAssert); ok {
			return assertion.X, ""
		}
	case *ssa.IndexAddr, *ssa.Slice, *ssa.ChangeType, *ssa.MakeInterface, *ssa.TypeAssert:
		return *v.(ssa.Instruction).Operands(nil)[0], ""
	}

	return nil, ""
}

// Clear forgets all that holder holds.
func (s *State) Clear(holder ssa.Value) {
	for _, ref := range s.Of(holder) {
		s.clear(holder, ref.At)
	}
}
