package model

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// TestKeyedPoolMatchesModel makes random calls, one at a time, of a keyed pool and of keyedModel.
// After each, the two must agree on who has been served, on Keys, and on the counts.
func TestKeyedPoolMatchesModel(t *testing.T) {
	rig.EachSeed(t, rig.ByRace[uint64](30, 200), func(seed uint64) {
		d := rig.Seeded(seed, 0)
		m := &keyedModel{maxTotal: 1 + d(5), maxActive: 1 + d(3), maxIdle: 1 + d(3)}
		for _, name := range strings.Fields("a b c d")[:2+d(3)] {
			m.keys = append(m.keys, &keyedModelKey{name: name})
		}
		rig.RunKeyed(t, m.maxTotal, func(c *thing.ThingPoolConfig) {
			c.MaxActive, c.MaxIdle, c.MinIdle, c.LIFO, c.TestOnBorrow = m.maxActive, m.maxIdle, 1, d.OneIn(2), d.OneIn(3)
		}, func(t *testing.T, r *rig.Keyed) {
			m.r = r
			defer func() {
				if t.Failed() {
					t.Logf("steps: %s", strings.Join(m.steps, ", "))
				}
			}()
			for range 120 {
				m.step(d, rig.OneOf(d, m.keys...))
				m.serve()
				m.compare()
			}
		})
	})
}

// keyedModel is the rules between keys as plain sequential code, over counts. Each step
// calls the pool first, as the model asks it which key gave up an idle object.
type keyedModel struct {
	r                            *rig.Keyed
	steps                        []string
	maxTotal, maxActive, maxIdle int
	surplus                      bool
	yielded                      bool // an object has just been destroyed for a waiter, who gets its slot even past MaxTotal
	keys                         []*keyedModelKey
	waiters, loans               []*keyedModelBorrow  // in order of arrival
	stats                        thing.ThingPoolStats // the totals
}

type keyedModelKey struct {
	name                   string
	objects, idle, removes int
	prepared, surplus      bool
}

type keyedModelBorrow struct {
	*rig.Pending
	key     *keyedModelKey
	removes int // of its key, when it got its object
}

func (m *keyedModel) step(d rig.Dice, k *keyedModelKey) {
	r, ctx := m.r, m.r.T.Context()
	call := rig.OneOf(d, "Borrow", "Borrow", "Borrow", "Borrow", "TryBorrow", "Return", "Return", "Return", "Return", "Return", "Return",
		rig.OneOf(d, "Invalidate", "cancel", "cancel", "Add", "Add"), rig.OneOf(d, "Get", "Prepare", "Remove", "Clear", "MaxTotal", "MaxActive"))
	m.steps = append(m.steps, call+" "+k.name)
	switch call {
	case "Borrow":
		if b := (&keyedModelBorrow{Pending: r.Ask(k.name), key: k}); !m.lend(b, false) {
			m.waiters = append(m.waiters, b)
			m.stats.Waits++
		}
	case "TryBorrow":
		if b := (&keyedModelBorrow{Pending: r.Try(k.name), key: k}); !m.lend(b, false) {
			b.WantError(thing.ErrThingPoolExhausted)
		}
	case "Get":
		get := func(_ context.Context, key string) (thing.ThingPoolLease, error) { return r.Pool.Get(key), nil }
		m.lend(&keyedModelBorrow{Pending: r.AskBy(get, k.name), key: k}, true)
	case "Return":
		if b := keyedModelPick(d, &m.loans); b != nil {
			b.Lease.Return()
			m.takeBack(b.key, b.removes != b.key.removes)
		}
	case "Invalidate":
		if b := keyedModelPick(d, &m.loans); b != nil {
			require.NoError(r.T, b.Lease.Invalidate())
			m.destroy(b.key, &m.stats.DestroyedInvalidated)
		}
	case "cancel":
		if b := keyedModelPick(d, &m.waiters); b != nil {
			b.Cancel()
			b.WantError(context.Canceled)
			m.stats.Timeouts++
		}
	case "Add":
		require.Equal(r.T, r.Pool.Add(ctx, k.name) == nil, m.add(k), "Add succeeds")
	case "Prepare":
		require.NoError(r.T, r.Pool.Prepare(ctx, k.name))
		if k.prepared = true; k.idle == 0 {
			m.add(k)
		}
	case "Remove":
		r.Pool.Remove(k.name)
		k.prepared, k.removes = false, k.removes+1
		m.clear(k)
	case "Clear":
		r.Pool.Clear()
		m.clear(m.keys...)
	case "MaxTotal":
		n := d(7)
		r.SetMaxTotal(n)
		m.surplus, m.maxTotal = (m.surplus || n < m.maxTotal) && m.total() > n, n
		for m.surplus && m.shed() {
			continue
		}
	case "MaxActive":
		n := 1 + d(3)
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = n })
		lowered := n < m.maxActive
		m.maxActive = n
		for _, k := range m.keys {
			for k.surplus = (k.surplus || lowered) && k.objects > n; k.surplus && k.idle > 0; k.idle-- {
				m.destroy(k, &m.stats.DestroyedSurplus)
			}
		}
	}
}

func keyedModelPick(d rig.Dice, from *[]*keyedModelBorrow) (b *keyedModelBorrow) {
	if len(*from) > 0 {
		i := d(len(*from))
		b, *from = (*from)[i], slices.Delete(slices.Clone(*from), i, i+1)
	}
	return b
}

func (m *keyedModel) total() int { return int(m.stats.Made - m.stats.Destroyed) }

func (m *keyedModel) make(k *keyedModelKey) {
	k.objects++
	m.stats.Made++
}

func (m *keyedModel) destroy(k *keyedModelKey, reason *uint64) {
	k.objects--
	*reason++
	m.stats.Destroyed++
	k.surplus, m.surplus = k.surplus && k.objects > m.maxActive, m.surplus && m.total() > m.maxTotal
}

func (m *keyedModel) clear(keys ...*keyedModelKey) {
	for _, k := range keys {
		for ; k.idle > 0; k.idle-- {
			m.destroy(k, &m.stats.DestroyedCleared)
		}
	}
}

// shed destroys an idle object, if there is one, of whichever key the pool chose.
func (m *keyedModel) shed() bool {
	if !slices.ContainsFunc(m.keys, func(k *keyedModelKey) bool { return k.idle > 0 }) {
		return false
	}
	synctest.Wait()
	i := slices.IndexFunc(m.keys, func(k *keyedModelKey) bool { return k.idle > m.r.Pool.KeyStats(k.name).Idle })
	require.NotEqual(m.r.T, -1, i, "an idle object should have been destroyed")
	m.keys[i].idle--
	m.destroy(m.keys[i], &m.stats.DestroyedSurplus)
	return true
}

func (m *keyedModel) add(k *keyedModelKey) bool {
	fits := k.objects < m.maxActive && m.total() < m.maxTotal
	if fits {
		m.make(k)
		m.takeBack(k, false)
	}
	return fits
}

func (m *keyedModel) lend(b *keyedModelBorrow, grows bool) bool {
	switch k := b.key; {
	case k.idle > 0:
		k.idle--
	case grows || k.objects < m.maxActive && (m.total() < m.maxTotal || m.yielded || m.shed()):
		m.make(k)
		m.yielded = false
	default:
		return false
	}
	b.WantError(nil)
	b.removes, m.loans = b.key.removes, append(m.loans, b)
	m.stats.Borrowed++
	return true
}

func (m *keyedModel) takeBack(k *keyedModelKey, removed bool) {
	first := slices.IndexFunc(m.waiters, func(b *keyedModelBorrow) bool { return b.key == k || b.key.objects < m.maxActive })
	switch {
	case removed:
		m.destroy(k, &m.stats.DestroyedCleared)
	case k.surplus || m.surplus || first >= 0 && m.waiters[first].key != k || k.idle == m.maxIdle:
		m.yielded = !k.surplus && !m.surplus && first >= 0 && m.waiters[first].key != k
		m.destroy(k, &m.stats.DestroyedSurplus)
	default:
		k.idle++
	}
}

func (m *keyedModel) serve() {
	m.waiters = slices.DeleteFunc(m.waiters, func(b *keyedModelBorrow) bool { return m.lend(b, false) })
}

func (m *keyedModel) compare() {
	synctest.Wait()
	t, got, want, keys := m.r.T, m.r.Pool.Stats(), m.stats, ""
	for _, k := range m.keys {
		waiting := 0
		for _, b := range m.waiters {
			if b.WantBlocked(); b.key == k {
				waiting++
			}
		}
		if k.objects > 0 || waiting > 0 || k.prepared {
			keys += " " + k.name
		}
		own := m.r.Pool.KeyStats(k.name)
		require.Equal(t, fmt.Sprint(k.objects-k.idle, k.idle, waiting), fmt.Sprint(own.Active, own.Idle, own.Waiting), "active, idle and waiting of %s", k.name)
	}
	m.r.WantKeys(keys)
	want.Active, want.Idle, want.Waiting = len(m.loans), m.total()-len(m.loans), len(m.waiters)
	want.WaitBuckets[0], want.Peak = want.Waits-uint64(want.Waiting), got.Peak // waiters that are served together make in any order
	require.Equal(t, want, got)
}
