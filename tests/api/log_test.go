package api

import (
	"context"
	"fmt"
	"log"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// logBook holds what package log is given during one test.
type logBook struct {
	mu      sync.Mutex
	entries []string
}

func captureLog(t *testing.T) *logBook {
	book, before := &logBook{}, log.Writer()
	log.SetOutput(book)
	t.Cleanup(func() { log.SetOutput(before) })

	return book
}

func (b *logBook) Write(entry []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.entries = append(b.entries, string(entry))

	return len(entry), nil
}

// take gives the entries since it was last asked.
func (b *logBook) take() []string {
	synctest.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()

	entries := b.entries
	b.entries = nil

	return entries
}

func withoutOnError(f thing.ThingPoolFactory, edit func(*thing.ThingPoolConfig)) rig.Lender {
	f.OnError = nil
	return rig.OpenPlain(f, edit)
}

func TestPanicInThePoolsOwnGoroutineGoesToTheLogWithoutOnError(t *testing.T) {
	for _, op := range rig.Operations {
		for hook := range strings.FieldsSeq(op.Hooks) {
			t.Run(op.Name+"/"+hook, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					book := captureLog(t)
					r := rig.NewOn(t, withoutOnError, rig.TestingAtEveryChance)
					r.Fill(op.Idle)
					r.Once(hook, rig.Panics)

					require.True(t, op.Begin(r).Ended())

					entries := book.take()
					if !op.Background {
						assert.Empty(t, entries, "the caller has the panic")
						return
					}
					require.Len(t, entries, 1)
					assert.Regexp(t, `ThingPool: panic: the script failed this hook\ngoroutine (?s:.*)rig\.Panics\(`, entries[0])
				})
			})
		}
	}
}

// toppingUp has maintenance call make once a second, for as long as that fails.
func toppingUp(c *thing.ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 1, time.Second }

func TestEveryCrashThatNobodyElseHearsGoesToTheLog(t *testing.T) {
	panicking := func(context.Context) (*thing.Thing, error) { panic("of make") }
	for name, tc := range map[string]struct {
		factory thing.ThingPoolFactory
		want    []string
	}{
		"Goexit": {
			thing.ThingPoolFactory{Make: func(context.Context) (*thing.Thing, error) { runtime.Goexit(); return nil, nil }},
			[]string{"runtime.Goexit"},
		},
		"a panic that matches Discard": {
			thing.ThingPoolFactory{Make: func(context.Context) (*thing.Thing, error) { panic(thing.ErrThingPoolDiscard) }},
			[]string{"panic: ThingPool: discard"},
		},
		"OnError panics too": {
			thing.ThingPoolFactory{Make: panicking, OnError: func(error) { panic("of OnError") }},
			[]string{"panic: of make", "panic: of OnError"},
		},
		"OnError hears it": {thing.ThingPoolFactory{Make: panicking, OnError: func(error) {}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				book := captureLog(t)
				p := thing.MustNewThingPool(tc.factory, toppingUp)
				defer p.Close()

				rig.Pass(time.Second)

				entries := book.take()
				require.Len(t, entries, len(tc.want))
				for i, want := range tc.want {
					assert.Regexp(t, want+`.*\ngoroutine (?s:.*)log_test\.go`, entries[i])
				}
			})
		})
	}
}

func TestPanicThatRepeatsDoesNotFloodTheLogOrHideAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		book := captureLog(t)
		r := rig.NewOn(t, withoutOnError, toppingUp)

		r.Always("make", rig.Panics)
		rig.Pass(2000 * time.Second)
		entries := book.take()
		require.Len(t, entries, 4, "the first, 10th, 100th and 1,000th")
		assert.Contains(t, entries[3], "(1000 times in this place)")

		r.Heal()
		attempt := 0
		r.Always("make", rig.Does(func() { attempt++; panic(fmt.Sprint("attempt ", attempt)) }))
		rig.Pass(99 * time.Second)
		entries = book.take()
		require.Len(t, entries, 4, "three texts, and the 10th")
		assert.Contains(t, entries[0], "panic: attempt 1\n")
	})
}

// descend panics at the end of a chain of calls that differs for each path.
func descend(path int) {
	switch {
	case path <= 1:
		panic("at the bottom")
	case path%2 == 0:
		descend(path / 2)
	default:
		descend((path - 1) / 2)
	}
}

func TestOnePanicIsOneSeriesByWhateverPathItIsReached(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		book := captureLog(t)
		r := rig.NewOn(t, withoutOnError, toppingUp)
		path := 0
		r.Always("make", rig.Does(func() { path++; descend(path) }))

		rig.Pass(500 * time.Second)

		assert.Len(t, book.take(), 3, "the first, 10th and 100th")
	})
}

func TestFaultsOfTheRuntimeInTwoPlacesAreTwoSeries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		book := captureLog(t)
		r := rig.NewOn(t, withoutOnError, toppingUp)
		var nobody *thing.Thing
		r.Times(3, "make", rig.Does(func() { nobody.ID++ }))
		r.Times(3, "make", rig.Does(func() { nobody.Data++ }))

		rig.Pass(time.Minute)

		assert.Len(t, book.take(), 2)
	})
}

func TestPanicOfDestroyDoesNotHideThatOfTheHookBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		book := captureLog(t)
		r := rig.NewOn(t, withoutOnError, toppingUp)
		r.Once("passivate", rig.Does(func() { panic("of passivate") }))
		r.Once("destroy", rig.Does(func() { panic("of destroy") }))

		rig.Pass(time.Second)

		entries := book.take()
		require.Len(t, entries, 2)
		assert.Contains(t, entries[0], "panic: of destroy\n")
		assert.Contains(t, entries[1], "panic: of passivate\n")
	})
}

func TestPanicThatComesBackAfterAQuietHourIsLoggedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		book := captureLog(t)
		r := rig.NewOn(t, withoutOnError, toppingUp)

		for range 2 {
			r.Times(5, "make", rig.Panics)
			r.Clear()
			rig.Pass(time.Hour + time.Minute)
			assert.Len(t, book.take(), 1)
		}
	})
}

func TestKeysShareOneLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		book := captureLog(t)
		p := thing.MustNewKeyedThingPool(thing.KeyedThingPoolFactory{Destroy: func(context.Context, *thing.Thing) error { panic("of destroy") }})
		for key := range 500 {
			require.NoError(t, p.Add(t.Context(), fmt.Sprint(key)))
		}

		require.NoError(t, p.Shutdown(t.Context()))

		assert.Len(t, book.take(), 3, "the first, 10th and 100th")
	})
}
