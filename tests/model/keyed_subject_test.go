package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/tests/thing"
)

// keyedTrace is what one step is seen to do, and how things stand after it.
type keyedTrace struct {
	Results  []keyedResult
	Makes    []keyedMakeName // that are running
	Destroys []int           // likewise, by object
	Keys     []keyedGauges   // by key
	Stats    thing.ThingPoolStats

	// Only a model has these.
	MayWait []int // objects whose destroy may not have begun, as a caller destroys a batch in turn
	Overdue []int // idle objects that should have been trimmed by now
}

// keyedResult is how a borrow ended, or how an Add was refused.
type keyedResult struct {
	Key, Caller, Object int
	Error               string
}

// keyedMakeName is what a make hook can tell of its call.
type keyedMakeName struct{ key, caller int }

// These stand for callers that have no number.
const (
	callerPool    = 0 // maintenance
	callerGet     = -1
	callerAdd     = -2
	callerPrepare = -3
)

// keyedGauges is part of KeyStats.
type keyedGauges struct {
	isInKeys                                  bool
	active, idle, waiting, making, destroying int
	makeFailed                                uint64
}

func (t keyedTrace) sorted() keyedTrace {
	slices.SortFunc(t.Results, func(a, b keyedResult) int {
		return cmp.Or(a.Key-b.Key, a.Caller-b.Caller, a.Object-b.Object)
	})
	slices.SortFunc(t.Makes, func(a, b keyedMakeName) int { return cmp.Or(a.key-b.key, a.caller-b.caller) })
	slices.Sort(t.Destroys)

	return t
}

// fits reports whether a prediction explains what was seen.
func (t keyedTrace) fits(seen keyedTrace) bool {
	mayWait := func(id int) bool { return slices.Contains(t.MayWait, id) }

	return t.Stats == seen.Stats &&
		slices.Equal(t.Keys, seen.Keys) &&
		slices.Equal(t.Results, seen.Results) &&
		slices.Equal(t.Makes, seen.Makes) &&
		slices.Equal(t.Destroys, slices.DeleteFunc(slices.Clone(seen.Destroys), mayWait)) &&
		len(t.Overdue) == 0
}

// keyedSubject is a real keyed pool, whose every make and destroy stalls until it is told. Its keys are numbers.
type keyedSubject struct {
	*thing.KeyedThingPool
	modelClock
	keys  int
	ended chan struct{} // closed to let every hook go

	mu       sync.Mutex
	results  []keyedResult
	made     int
	makes    map[keyedMakeName][]chan error // oldest first
	destroys map[int]chan struct{}          // by object
	leases   map[int]thing.ThingPoolLease   // likewise
	cancels  map[int]context.CancelFunc     // by caller
}

func newKeyedSubject(config thing.KeyedThingPoolConfig, keys int) *keyedSubject {
	s := &keyedSubject{
		modelClock: modelNewClock(),
		keys:       keys,
		ended:      make(chan struct{}),
		makes:      map[keyedMakeName][]chan error{},
		destroys:   map[int]chan struct{}{},
		leases:     map[int]thing.ThingPoolLease{},
		cancels:    map[int]context.CancelFunc{},
	}

	factory := thing.KeyedThingPoolFactory{
		Make:     s.make,
		Validate: func(context.Context, *thing.Thing) error { return nil },
		Destroy:  s.destroy,
	}
	s.KeyedThingPool = thing.MustNewKeyedThingPool(factory, func(c *thing.KeyedThingPoolConfig) { *c = config })

	return s
}

func (s *keyedSubject) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()

	f()
}

func keyedContext(caller int) context.Context {
	return context.WithValue(context.Background(), modelCallerKey{}, caller)
}

func (s *keyedSubject) make(ctx context.Context, key string) (*thing.Thing, error) {
	var name keyedMakeName
	name.key, _ = strconv.Atoi(key)
	name.caller, _ = ctx.Value(modelCallerKey{}).(int)
	if name.caller == callerPool && ctx.Done() == nil { // the pool's own context ends at Close
		name.caller = callerGet
	}

	outcome := make(chan error, 1)
	s.locked(func() { s.makes[name] = append(s.makes[name], outcome) })
	s.stir()

	select {
	case err := <-outcome:
		if err != nil {
			return nil, err
		}
	case <-s.ended:
		return nil, errors.New("the run has ended")
	}

	v := &thing.Thing{}
	s.locked(func() {
		s.made++
		v.ID = s.made
	})

	return v, nil
}

func (s *keyedSubject) finishMake(name keyedMakeName, fails bool) {
	var err error
	if fails {
		err = errors.New("a scripted failure")
	}

	s.locked(func() {
		s.makes[name][0] <- err
		s.makes[name] = s.makes[name][1:]
	})
}

func (s *keyedSubject) destroy(_ context.Context, v *thing.Thing) error {
	finish := make(chan struct{})
	s.locked(func() { s.destroys[v.ID] = finish })
	s.stir()

	select {
	case <-finish:
	case <-s.ended:
	}

	return nil
}

func (s *keyedSubject) finishDestroy(id int) {
	s.locked(func() {
		close(s.destroys[id])
		delete(s.destroys, id)
	})
}

func (s *keyedSubject) borrow(method string, key, caller int) {
	ctx, cancel := context.WithCancel(keyedContext(caller))
	defer cancel()
	s.locked(func() { s.cancels[caller] = cancel })

	var lease thing.ThingPoolLease
	var err error
	switch method {
	case "Borrow":
		lease, err = s.Borrow(ctx, fmt.Sprint(key))
	case "TryBorrow":
		lease, err = s.TryBorrow(ctx, fmt.Sprint(key))
	case "Get":
		lease, err = s.get(fmt.Sprint(key))
	}

	result := keyedResult{Key: key, Caller: caller, Error: modelResultOf(err).Error}
	if isOfAnothersMake := result.Error == "ended" && ctx.Err() == nil; isOfAnothersMake {
		result.Error = "failed"
	}

	s.locked(func() {
		if err == nil {
			result.Object = lease.Value().ID
			s.leases[result.Object] = lease
		}
		s.results = append(s.results, result)
	})
	s.stir()
}

// get is Get, with its panic as an error.
func (s *keyedSubject) get(key string) (lease thing.ThingPoolLease, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = cause.(error)
		}
	}()

	return s.Get(key), nil
}

func (s *keyedSubject) add(key int) {
	err := s.Add(keyedContext(callerAdd), fmt.Sprint(key))
	if err != nil {
		result := keyedResult{Key: key, Caller: callerAdd, Error: modelResultOf(err).Error}
		s.locked(func() { s.results = append(s.results, result) })
	}
}

// prepare leaves Prepare's error to the plain model.
func (s *keyedSubject) prepare(key int) { _ = s.Prepare(keyedContext(callerPrepare), fmt.Sprint(key)) }

func (s *keyedSubject) cancel(caller int) { s.locked(func() { s.cancels[caller]() }) }

func (s *keyedSubject) lease(id int) (lease thing.ThingPoolLease) {
	s.locked(func() { lease = s.leases[id] })
	return lease
}

// observe lets every goroutine come to rest, and returns what was seen.
func (s *keyedSubject) observe() (trace keyedTrace) {
	synctest.Wait()

	s.locked(func() {
		trace.Results = s.results
		s.results = nil

		trace.Destroys = slices.Collect(maps.Keys(s.destroys))
		for name, running := range s.makes {
			for range running {
				trace.Makes = append(trace.Makes, name)
			}
		}
	})

	inKeys := s.Keys()
	for key := range s.keys {
		name := strconv.Itoa(key)
		own := s.KeyStats(name)

		trace.Keys = append(trace.Keys, keyedGauges{
			isInKeys:   slices.Contains(inKeys, name),
			active:     own.Active,
			idle:       own.Idle,
			waiting:    own.Waiting,
			making:     own.Making,
			destroying: own.Destroying,
			makeFailed: own.MakeFailed,
		})
	}
	trace.Stats = s.Stats()

	return trace.sorted()
}

// end shuts the pool down, in whatever state it is, and checks that no key or object is left.
func (s *keyedSubject) end(t *testing.T) {
	close(s.ended)
	assert.NoError(t, s.Close())
	synctest.Wait()

	for id := range s.made {
		s.lease(id + 1).Return()
	}

	ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
	defer cancel()
	assert.NoError(t, s.Shutdown(ctx))

	assert.Empty(t, s.Keys())
	assert.EqualValues(t, s.made, s.Stats().Destroyed)
}
