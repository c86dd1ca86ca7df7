package pool

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// oneKey is one key of a keyed pool, in the shape of a plain pool. Its counts are those of all keys.
type oneKey struct {
	*KeyedThingPool
	key string
}

func (p oneKey) Borrow(ctx context.Context) (ThingPoolLease, error) {
	return p.KeyedThingPool.Borrow(ctx, p.key)
}

func (p oneKey) TryBorrow(ctx context.Context) (ThingPoolLease, error) {
	return p.KeyedThingPool.TryBorrow(ctx, p.key)
}

func (p oneKey) Do(ctx context.Context, use func(*Thing) error) error {
	return p.KeyedThingPool.Do(ctx, p.key, use)
}

func (p oneKey) Get() ThingPoolLease               { return p.KeyedThingPool.Get(p.key) }
func (p oneKey) Add(ctx context.Context) error     { return p.KeyedThingPool.Add(ctx, p.key) }
func (p oneKey) Prepare(ctx context.Context) error { return p.KeyedThingPool.Prepare(ctx, p.key) }
func (p oneKey) Retire()                           { p.Remove(p.key) }
func (p oneKey) Config() ThingPoolConfig           { return p.KeyedThingPool.Config().PerKey }

func (p oneKey) Reconfigure(edit func(*ThingPoolConfig)) error {
	return p.KeyedThingPool.Reconfigure(func(c *KeyedThingPoolConfig) { edit(&c.PerKey) })
}

// keyedFactory gives every key the hooks of f.
func keyedFactory(f ThingPoolFactory) KeyedThingPoolFactory {
	return KeyedThingPoolFactory{
		Make:     func(ctx context.Context, _ string) (*Thing, error) { return f.Make(ctx) },
		Activate: f.Activate, Validate: f.Validate, Passivate: f.Passivate, Destroy: f.Destroy,
		OnError: func(_ string, err error) { f.OnError(err) },
		OnLeak:  func(_ string, leak ThingPoolLeak) { f.OnLeak(leak) },
	}
}

func openOneKey(f ThingPoolFactory, edit func(*ThingPoolConfig)) lender {
	return oneKey{MustNewKeyedThingPool(keyedFactory(f), func(c *KeyedThingPoolConfig) { edit(&c.PerKey) }), "only"}
}

// plainAndKeyed is withRig on a plain pool, and on one key of a keyed pool.
func plainAndKeyed(t *testing.T, edit func(*ThingPoolConfig), test func(*testing.T, *rig)) {
	t.Helper()
	for name, open := range map[string]opener{"plain": openPlain, "keyed": openOneKey} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, newRigOn(t, open, edit)) })
		})
	}
}

// keyedRig is rig for many keys. It also checks that an object is lent only under the
// key that it was made for, and that at the end no key is left and no slot of MaxTotal lost.
type keyedRig struct {
	*rig
	pool  *KeyedThingPool
	keyOf map[int]string // by ID
	told  []string       // the keys that OnError and OnLeak were given
}

func withKeyedRig(t *testing.T, maxTotal int, edit func(*ThingPoolConfig), test func(*testing.T, *keyedRig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newKeyedRig(t, maxTotal, edit)) })
}

// newKeyedRig has no activate or passivate, so that loans take the paths that need no lock.
func newKeyedRig(t *testing.T, maxTotal int, edit func(*ThingPoolConfig)) *keyedRig {
	r := &keyedRig{keyOf: map[int]string{}}
	r.rig = newRigOn(t, func(plain ThingPoolFactory, edit func(*ThingPoolConfig)) lender {
		f := keyedFactory(plain)
		f.Make = func(ctx context.Context, key string) (*Thing, error) {
			v, err := plain.Make(ctx)
			if v != nil {
				r.locked(func() { r.keyOf[v.ID] = key })
			}
			return v, err
		}
		tell := func(key string) { r.locked(func() { r.told = append(r.told, key) }) }
		f.OnError = func(key string, err error) { tell(key); plain.OnError(err) }
		f.OnLeak = func(key string, leak ThingPoolLeak) { tell(key); plain.OnLeak(leak) }
		r.pool = MustNewKeyedThingPool(f, func(c *KeyedThingPoolConfig) { c.MaxTotal = maxTotal; edit(&c.PerKey) })
		return oneKey{r.pool, "audit"}
	}, edit, "activate", "passivate")
	r.grows = true // the objects of all keys may pass MaxActive
	t.Cleanup(r.auditKeys)
	return r
}

func (r *keyedRig) trackKey(key string, lease ThingPoolLease, err error) (ThingPoolLease, error) {
	if err == nil {
		r.locked(func() { assert.Equal(r.t, key, r.keyOf[lease.Value().ID], "the key of the object lent") })
	}
	return r.track(lease, err)
}

// ask runs a Borrow until it ends or blocks.
func (r *keyedRig) ask(key string) *pending { return r.askBy(r.pool.Borrow, key) }

func (r *keyedRig) try(key string) *pending { return r.askBy(r.pool.TryBorrow, key) }

func (r *keyedRig) askBy(borrow func(context.Context, string) (ThingPoolLease, error), key string) *pending {
	defer synctest.Wait()
	return r.launch(func(ctx context.Context, c *pending) {
		lease, err := borrow(ctx, key)
		c.lease, c.err = r.trackKey(key, lease, err)
	})
}

func (r *keyedRig) borrow(key string) ThingPoolLease {
	r.t.Helper()
	c := r.ask(key)
	c.wantError(nil)
	return c.lease
}

func (r *keyedRig) get(key string) ThingPoolLease {
	lease, _ := r.trackKey(key, r.pool.Get(key), nil)
	return lease
}

// wait starts a borrow that must wait.
func (r *keyedRig) wait(key string) *pending {
	r.t.Helper()
	c := r.ask(key)
	c.wantBlocked()
	return c
}

// fill adds an idle object for each key of a list such as "a a b", and empties the log.
func (r *keyedRig) fill(keys string) {
	r.t.Helper()
	for key := range strings.FieldsSeq(keys) {
		require.NoError(r.t, r.pool.Add(r.t.Context(), key))
	}
	r.calls()
}

func (r *keyedRig) setMaxTotal(n int) {
	r.t.Helper()
	require.NoError(r.t, r.pool.Reconfigure(func(c *KeyedThingPoolConfig) { c.MaxTotal = n }))
}

func (r *keyedRig) wantKeys(keys string) {
	r.t.Helper()
	synctest.Wait()
	require.ElementsMatch(r.t, strings.Fields(keys), r.pool.Keys(), "Keys")
}

func (r *keyedRig) wantTold(keys string) {
	r.t.Helper()
	synctest.Wait()
	r.locked(func() {
		assert.Equal(r.t, keys, strings.Join(r.told, " "), "the keys of OnError and OnLeak")
		r.told = nil
	})
}

// auditKeys runs just before the rig's own audit.
func (r *keyedRig) auditKeys() {
	r.heal()
	synctest.Wait()
	r.endLoans()
	for _, key := range r.pool.Keys() {
		r.pool.Remove(key)
	}
	r.wantKeys("")

	r.set(func(c *ThingPoolConfig) { c.MaxActive = 1 })
	r.setMaxTotal(2)
	if r.pool.Evict() == nil { // not closed
		r.set(func(c *ThingPoolConfig) { c.WhenExhausted = ThingPoolFail })
		for key, want := range []error{nil, nil, ErrThingPoolExhausted} {
			_, err := r.track(r.pool.TryBorrow(context.Background(), string(rune('x'+key))))
			assert.ErrorIs(r.t, err, want, "slots at the end")
		}
		r.endLoans()
	}
	r.setMaxTotal(-1)
}
