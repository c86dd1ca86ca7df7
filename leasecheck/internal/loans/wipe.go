package loans

import (
	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// noteWrite watches the field in which an object holds its lease. It reports whether the write puts the lease there.
func (p *path) noteWrite(store *ssa.Store) (storesLease bool) {
	address := p.refs.Of(store.Addr)
	hasLease := p.refs.Of(store.Val).Any(alias.Ref.IsLease)
	isObject := address.Is(alias.Object)
	isLeaseField := alias.IsOwnLeaseField(store.Addr) && address.Any(alias.Ref.IsMemory)

	switch {
	case !isObject && !isLeaseField:
		return false
	case hasLease:
		p.inObject = true
	case p.inObject:
		p.inObject, p.wipedAt = false, store.Pos()
	}

	return hasLease
}

// noteWipeBy does the same for a call.
func (p *path) noteWipeBy(instruction ssa.CallInstruction, call alias.Call) {
	for _, refs := range p.refs.Affected(call, alias.Reads) {
		if refs.Is(alias.Lease) { // it may put the lease back
			return
		}
	}

	for effect, address := range p.refs.Affected(call, alias.Replaces) {
		if effect.Always && p.inObject && p.isLeaseField(call.Input(effect.Input), address) {
			p.inObject, p.wipedAt = false, p.report.callStart(instruction)
		}
	}
}

func (p *path) isLeaseField(object ssa.Value, address alias.Refs) bool {
	lease := shape.OwnLease(object.Type())

	return lease != nil && address.Any(func(r alias.Ref) bool { return r.IsAddressOf(lease.Name()) })
}

// reportMissedLease reports a Put that does nothing. If the object never had the lease, that shows as a leak.
func (p *path) reportMissedLease(put ssa.CallInstruction) {
	if p.wipedAt.IsValid() && !p.handedOn && !p.isTest {
		p.excused = true
		p.report.add(p.wipedAt, "this wipes the lease in the pooled object, so the call at line %d cannot give it back",
			p.report.line(put.Pos()))
	}
}
