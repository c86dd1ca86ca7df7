package rig

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/thing"
)

// OneKey is one key of a keyed pool, in the shape of a plain pool. Its counts are those of all keys.
type OneKey struct {
	*thing.KeyedThingPool
	Key string
}

// Borrow borrows under the key.
func (p OneKey) Borrow(ctx context.Context) (thing.ThingPoolLease, error) {
	return p.KeyedThingPool.Borrow(ctx, p.Key)
}

// TryBorrow borrows under the key, and does not wait.
func (p OneKey) TryBorrow(ctx context.Context) (thing.ThingPoolLease, error) {
	return p.KeyedThingPool.TryBorrow(ctx, p.Key)
}

// Do lends an object of the key to use.
func (p OneKey) Do(ctx context.Context, use func(*thing.Thing) error) error {
	return p.KeyedThingPool.Do(ctx, p.Key, use)
}

// Get gets an object of the key.
func (p OneKey) Get() thing.ThingPoolLease { return p.KeyedThingPool.Get(p.Key) }

// Add adds an idle object to the key.
func (p OneKey) Add(ctx context.Context) error { return p.KeyedThingPool.Add(ctx, p.Key) }

// Prepare tops up the key.
func (p OneKey) Prepare(ctx context.Context) error { return p.KeyedThingPool.Prepare(ctx, p.Key) }

// Retire removes the key, which is how a keyed pool retires its objects.
func (p OneKey) Retire() { p.Remove(p.Key) }

// Config gives the settings that all keys share.
func (p OneKey) Config() thing.ThingPoolConfig { return p.KeyedThingPool.Config().PerKey }

// Reconfigure edits the settings that all keys share.
func (p OneKey) Reconfigure(edit func(*thing.ThingPoolConfig)) error {
	return p.KeyedThingPool.Reconfigure(func(c *thing.KeyedThingPoolConfig) { edit(&c.PerKey) })
}

// keyedFactory gives every key the hooks of f.
func keyedFactory(f thing.ThingPoolFactory) thing.KeyedThingPoolFactory {
	return thing.KeyedThingPoolFactory{
		Make:     func(ctx context.Context, _ string) (*thing.Thing, error) { return f.Make(ctx) },
		Activate: f.Activate, Validate: f.Validate, Passivate: f.Passivate, Destroy: f.Destroy,
		OnError: func(_ string, err error) { f.OnError(err) },
		OnLeak:  func(_ string, leak thing.ThingPoolLeak) { f.OnLeak(leak) },
	}
}

// OpenOneKey is the Opener of one key of a keyed pool, whose settings start as those of a plain pool.
func OpenOneKey(f thing.ThingPoolFactory, edit func(*thing.ThingPoolConfig)) Lender {
	return OneKey{thing.MustNewKeyedThingPool(keyedFactory(f), func(c *thing.KeyedThingPoolConfig) {
		c.PerKey = thing.DefaultThingPoolConfig()
		edit(&c.PerKey)
	}), "only"}
}

// PlainAndKeyed is Run on a plain pool, and on one key of a keyed pool.
func PlainAndKeyed(t *testing.T, edit func(*thing.ThingPoolConfig), test func(*testing.T, *Rig)) {
	t.Helper()
	for name, open := range map[string]Opener{"plain": OpenPlain, "keyed": OpenOneKey} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, NewOn(t, open, edit)) })
		})
	}
}

// Keyed is Rig for many keys. It also checks that an object is lent only under the
// key that it was made for, and that at the end no key is left and no slot of MaxTotal lost.
type Keyed struct {
	*Rig
	Pool  *thing.KeyedThingPool
	keyOf map[int]string // by ID
	told  []string       // the keys that OnError and OnLeak were given
}

// RunKeyed runs test in a synctest bubble, on a new keyed pool.
func RunKeyed(t *testing.T, maxTotal int, edit func(*thing.ThingPoolConfig), test func(*testing.T, *Keyed)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newKeyed(t, maxTotal, edit)) })
}

// newKeyed has no activate or passivate, so that loans take the paths that need no lock.
func newKeyed(t *testing.T, maxTotal int, edit func(*thing.ThingPoolConfig)) *Keyed {
	r := &Keyed{keyOf: map[int]string{}}
	r.Rig = NewOn(t, func(plain thing.ThingPoolFactory, edit func(*thing.ThingPoolConfig)) Lender {
		f := keyedFactory(plain)
		f.Make = func(ctx context.Context, key string) (*thing.Thing, error) {
			v, err := plain.Make(ctx)
			if v != nil {
				r.Locked(func() { r.keyOf[v.ID] = key })
			}
			return v, err
		}
		tell := func(key string) { r.Locked(func() { r.told = append(r.told, key) }) }
		f.OnError = func(key string, err error) { tell(key); plain.OnError(err) }
		f.OnLeak = func(key string, leak thing.ThingPoolLeak) { tell(key); plain.OnLeak(leak) }
		r.Pool = thing.MustNewKeyedThingPool(f, func(c *thing.KeyedThingPoolConfig) { c.MaxTotal = maxTotal; edit(&c.PerKey) })
		return OneKey{r.Pool, "audit"}
	}, edit, "activate", "passivate")
	r.grows = true // the objects of all keys may pass MaxActive
	t.Cleanup(r.auditKeys)
	return r
}

func (r *Keyed) trackKey(key string, lease thing.ThingPoolLease, err error) (thing.ThingPoolLease, error) {
	if err == nil {
		r.Locked(func() { assert.Equal(r.T, key, r.keyOf[lease.Value().ID], "the key of the object lent") })
	}
	return r.Track(lease, err)
}

// Ask runs a Borrow until it ends or blocks.
func (r *Keyed) Ask(key string) *Pending { return r.AskBy(r.Pool.Borrow, key) }

// Try runs a TryBorrow until it ends or blocks.
func (r *Keyed) Try(key string) *Pending { return r.AskBy(r.Pool.TryBorrow, key) }

// AskWithin is Ask, with a context that has a deadline.
func (r *Keyed) AskWithin(key string, d time.Duration) *Pending {
	return r.AskBy(func(ctx context.Context, key string) (thing.ThingPoolLease, error) {
		ctx, cancel := context.WithTimeout(ctx, d)
		defer cancel()

		return r.Pool.Borrow(ctx, key)
	}, key)
}

// AskBy is Ask, through any function that borrows.
func (r *Keyed) AskBy(borrow func(context.Context, string) (thing.ThingPoolLease, error), key string) *Pending {
	defer synctest.Wait()
	return r.Launch(func(ctx context.Context, c *Pending) {
		lease, err := borrow(ctx, key)
		c.Lease, c.Err = r.trackKey(key, lease, err)
	})
}

// MustBorrow fails the test unless a Borrow succeeds at once.
func (r *Keyed) MustBorrow(key string) thing.ThingPoolLease {
	r.T.Helper()
	c := r.Ask(key)
	c.WantError(nil)
	return c.Lease
}

// TrackedGet is Get, with a loan that the audit knows of.
func (r *Keyed) TrackedGet(key string) thing.ThingPoolLease {
	lease, _ := r.trackKey(key, r.Pool.Get(key), nil)
	return lease
}

// Wait starts a borrow that must wait.
func (r *Keyed) Wait(key string) *Pending {
	r.T.Helper()
	c := r.Ask(key)
	c.WantBlocked()
	return c
}

// Fill adds an idle object for each key of a list such as "a a b", and empties the log.
func (r *Keyed) Fill(keys string) {
	r.T.Helper()
	for key := range strings.FieldsSeq(keys) {
		require.NoError(r.T, r.Pool.Add(r.T.Context(), key))
	}
	r.Calls()
}

// SetMaxTotal reconfigures MaxTotal, which must succeed.
func (r *Keyed) SetMaxTotal(n int) {
	r.T.Helper()
	require.NoError(r.T, r.Pool.Reconfigure(func(c *thing.KeyedThingPoolConfig) { c.MaxTotal = n }))
}

// WantKeys takes the pool's keys as a list such as "a b", in any order.
func (r *Keyed) WantKeys(keys string) {
	r.T.Helper()
	synctest.Wait()
	require.ElementsMatch(r.T, strings.Fields(keys), r.Pool.Keys(), "Keys")
}

// WantTold takes the keys that OnError and OnLeak were given since it was last asked.
func (r *Keyed) WantTold(keys string) {
	r.T.Helper()
	synctest.Wait()
	r.Locked(func() {
		assert.Equal(r.T, keys, strings.Join(r.told, " "), "the keys of OnError and OnLeak")
		r.told = nil
	})
}

// auditKeys runs just before the rig's own audit.
func (r *Keyed) auditKeys() {
	r.Heal()
	synctest.Wait()
	r.EndLoans()
	for _, key := range r.Pool.Keys() {
		r.Pool.Remove(key)
	}
	r.WantKeys("")

	r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 1 })
	r.SetMaxTotal(2)
	if r.Pool.Evict() == nil { // not closed
		r.Set(func(c *thing.ThingPoolConfig) { c.WhenExhausted = thing.ThingPoolFail })
		for key, want := range []error{nil, nil, thing.ErrThingPoolExhausted} {
			_, err := r.Track(r.Pool.TryBorrow(context.Background(), string(rune('x'+key))))
			assert.ErrorIs(r.T, err, want, "slots at the end")
		}
		r.EndLoans()
	}
	r.SetMaxTotal(-1)
}
