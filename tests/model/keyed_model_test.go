package model

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// keyedModel is the rules between keys as plain sequential code. What holds within a key is left to modelPool.
type keyedModel struct {
	thing.ThingPoolConfig
	*choices // of the step
	maxTotal int
	surplus  bool // MaxTotal was lowered, and more slots than that are still taken
	hasGrown bool // Grow has taken some of those since, and nothing says which

	now, nextRun time.Duration
	stats        thing.ThingPoolStats // the totals
	results      []keyedResult        // of the step
	makeLengths  lengths

	keys    []keyedKey
	objects []keyedObject   // the idle ones are in the order in which they became so
	makes   []keyedMake     // oldest first
	waiters []keyedBorrower // of all keys, in order of arrival
}

// keyedKey is all that the pool forgets with a key.
type keyedKey struct {
	isKnown, isPrepared bool
	isInUse             bool // as maintenance last found it
	surplus             bool // MaxActive was lowered, and more slots than that are still taken
	removes             int

	lastMakeFailed bool
	failedAt       time.Duration
	makeFailed     uint64
	busyAt         time.Duration // its last call, or the last instant at which it held anything

	lentAt, returnedAt time.Duration // of its latest loans; 0 is never
	loans              int
	restsUntil         time.Duration // it may leave idle objects alone until then
	atMinIdleUntil     time.Duration
}

type keyedState int

const (
	atHand keyedState = iota // it is on its way between the others
	isIdle
	onLoan
	condemned
)

type keyedObject struct {
	id, key, removes  int
	state             keyedState
	madeAt, idleSince time.Duration

	// Once it is condemned.
	reason  keyedReason
	inBatch bool
	move    keyedMove
	topUp   keyedTopUp // that made it, and goes on after its destroy
}

// A keyedReason picks one of the totals of destroys.
type keyedReason int

const (
	asSurplus keyedReason = iota
	asCleared
	asInvalidated
	asEvicted
)

type keyedMake struct {
	keyedMakeName
	began   time.Duration
	removes int
	hasLeft bool // its borrower has
	topUp   keyedTopUp
}

func newKeyedModel(config thing.KeyedThingPoolConfig, keys int) *keyedModel {
	return &keyedModel{
		ThingPoolConfig: config.PerKey,
		maxTotal:        config.MaxTotal,
		nextRun:         config.PerKey.TimeBetweenEvictionRuns,
		keys:            make([]keyedKey, keys),
	}
}

func (m *keyedModel) clone() *keyedModel {
	c := *m
	c.keys = slices.Clone(m.keys)
	c.objects = slices.Clone(m.objects)
	c.makes = slices.Clone(m.makes)
	c.waiters = slices.Clone(m.waiters)

	return &c
}

// predict returns what a step, at the given instant, must be seen to do.
func (m *keyedModel) predict(now time.Duration, c *choices, step func(*keyedModel)) keyedTrace {
	m.now = now
	m.choices = c
	m.reviewKeys()
	m.noteRests()

	step(m)
	m.serve()
	m.reviewKeys()

	trace := m.trace()
	m.choices = nil
	m.results = nil

	return trace
}

func (m *keyedModel) trace() keyedTrace {
	t := keyedTrace{Results: m.results, Stats: m.stats, Overdue: m.overdue()}

	for _, begun := range m.makes {
		t.Makes = append(t.Makes, begun.keyedMakeName)
	}
	for _, o := range m.objects {
		if o.inBatch {
			t.MayWait = append(t.MayWait, o.id)
		} else if o.state == condemned {
			t.Destroys = append(t.Destroys, o.id)
		}
	}

	for key, k := range m.keys {
		own := keyedGauges{
			isInKeys:   k.isKnown,
			active:     m.count(key, onLoan),
			idle:       m.count(key, isIdle),
			waiting:    m.waiting(key),
			making:     m.making(key),
			destroying: m.count(key, condemned),
			makeFailed: k.makeFailed,
		}
		t.Keys = append(t.Keys, own)

		t.Stats.Active += own.active
		t.Stats.Idle += own.idle
		t.Stats.Waiting += own.waiting
		t.Stats.Making += own.making
		t.Stats.Destroying += own.destroying
	}

	return t.sorted()
}

// reviewKeys notes how each key stands now, and forgets those that need not be remembered.
func (m *keyedModel) reviewKeys() {
	for key := range m.keys {
		k := &m.keys[key]
		if m.count(key, isIdle) <= m.MinIdle {
			k.atMinIdleUntil = m.now
		}

		isBusy := m.slots(key) > 0 || m.waiting(key) > 0 || m.expected(key) > 0 || k.isPrepared
		isRemembered := m.isFailing(key) && m.now-k.busyAt < keyedFailureMemory

		if isBusy {
			k.isKnown = true
			k.busyAt = m.now
		} else if !isRemembered {
			*k = keyedKey{}
		}
	}
}

// anyKey stands for all keys together, in a count.
const anyKey = -1

// ids returns the objects of a key that are in a state.
func (m *keyedModel) ids(key int, state keyedState) (ids []int) {
	for _, o := range m.objects {
		if o.state == state && (o.key == key || key == anyKey) {
			ids = append(ids, o.id)
		}
	}

	return ids
}

func (m *keyedModel) count(key int, state keyedState) int { return len(m.ids(key, state)) }

func (m *keyedModel) making(key int) int {
	return countIf(m.makes, func(begun keyedMake) bool { return begun.key == key })
}

func (m *keyedModel) waiting(key int) int {
	return countIf(m.waiters, func(b keyedBorrower) bool { return b.key == key })
}

func (m *keyedModel) slots(key int) int {
	return m.making(key) + countIf(m.objects, func(o keyedObject) bool { return o.key == key })
}

func (m *keyedModel) total() int   { return len(m.objects) + len(m.makes) }
func (m *keyedModel) isFull() bool { return m.total() >= rig.Limit(m.maxTotal) }

func (m *keyedModel) place(id int) int {
	return slices.IndexFunc(m.objects, func(o keyedObject) bool { return o.id == id })
}

// object returns a pointer that holds until the objects are next reordered.
func (m *keyedModel) object(id int) *keyedObject { return &m.objects[m.place(id)] }

// beginMake takes a slot.
func (m *keyedModel) beginMake(key, caller int, topUp keyedTopUp) {
	m.hasGrown = m.surplus

	name := keyedMakeName{key, caller}
	m.makes = append(m.makes, keyedMake{keyedMakeName: name, began: m.now, removes: m.keys[key].removes, topUp: topUp})
}

func (m *keyedModel) finishMake(name keyedMakeName, fails bool) {
	i := slices.IndexFunc(m.makes, func(begun keyedMake) bool { return begun.keyedMakeName == name })
	begun := m.makes[i]
	m.makes = slices.Delete(m.makes, i, i+1)

	m.stats.MakeTime += m.now - begun.began

	if fails {
		m.failMake(begun)
	} else {
		m.deliver(begun)
	}
}

func (m *keyedModel) failMake(begun keyedMake) {
	m.stats.MakeFailed++
	m.noteFailure(begun)
	m.noteFreedSlot(begun.key)

	if isAwaited := !begun.hasLeft && !begun.topUp.exists; isAwaited {
		m.results = append(m.results, keyedResult{Key: begun.key, Caller: begun.caller, Error: "failed"})
	}
}

// deliver gives the object of a make to its borrower, or else takes it in.
func (m *keyedModel) deliver(begun keyedMake) {
	m.forgetFailure(begun.key)

	m.stats.Made++
	id := int(m.stats.Made)
	m.objects = append(m.objects, keyedObject{id: id, key: begun.key, removes: begun.removes, madeAt: m.now})
	m.stats.Peak = max(m.stats.Peak, len(m.objects))
	m.makeLengths.note(m.now - begun.began)

	if hasBorrower := !begun.hasLeft && !begun.topUp.exists && begun.caller != callerAdd; hasBorrower {
		m.lend(begun.caller, id)
		return
	}

	// The key has one make fewer, and its waiters may act on that before the object comes in.
	if m.either() {
		m.serve()
	}
	m.takeIn(id)

	if o := m.object(id); o.state == condemned && m.BackgroundDestroys == 0 {
		o.topUp = begun.topUp
		return
	}

	m.serve()
	m.continueTopUp(begun.key, begun.topUp)
}

func (m *keyedModel) lend(caller, id int) {
	o := m.object(id)
	o.state = onLoan

	m.keys[o.key].lentAt = m.now
	m.keys[o.key].loans++
	m.stats.Borrowed++
	m.results = append(m.results, keyedResult{Key: o.key, Caller: caller, Object: id})
}

func (m *keyedModel) endLoan(id int) {
	o := m.object(id)
	o.state = atHand
	m.keys[o.key].returnedAt = m.now
}

func (m *keyedModel) giveBack(id int) {
	m.endLoan(id)
	m.takeIn(id)
}

func (m *keyedModel) invalidate(id int) {
	m.endLoan(id)
	m.condemn(id, asInvalidated)
}

// takeIn decides where an object goes that has come back, or was made for no borrower.
func (m *keyedModel) takeIn(id int) {
	o := *m.object(id)
	first := m.firstWaiter(o.key)

	switch {
	case o.removes != m.keys[o.key].removes:
		m.condemn(id, asCleared)
	case m.surplusOf(o.key) > 0, m.surplusOfAll() > 0 && m.within(!m.hasGrown, true):
		m.condemn(id, asSurplus)
	case first >= 0 && m.cede(o, m.waiters[first]):
	case first >= 0:
		m.lend(m.endWait(first).caller, id)
	case m.count(o.key, isIdle) >= m.MaxIdle:
		m.condemn(id, asSurplus)
	default:
		m.forget(id)
		o.state = isIdle
		o.idleSince = m.now
		m.objects = append(m.objects, o)
	}
}

func (m *keyedModel) forget(id int) {
	i := m.place(id)
	m.objects = slices.Delete(m.objects, i, i+1)
}

// condemn begins a destroy.
func (m *keyedModel) condemn(id int, reason keyedReason) {
	o := m.object(id)
	o.state = condemned
	o.reason = reason
}

// condemnBatch condemns objects that one caller destroys in turn.
func (m *keyedModel) condemnBatch(ids []int, reason keyedReason) {
	for _, id := range ids {
		m.condemn(id, reason)
		m.object(id).inBatch = true
	}
}

func (m *keyedModel) finishDestroy(id int) {
	o := *m.object(id)
	wasOverLimit := m.surplus
	m.forget(id)
	m.noteFreedSlot(o.key)

	s := &m.stats
	totals := []*uint64{
		asSurplus: &s.DestroyedSurplus, asCleared: &s.DestroyedCleared,
		asInvalidated: &s.DestroyedInvalidated, asEvicted: &s.DestroyedEvicted,
	}
	*totals[o.reason]++
	s.Destroyed++

	if o.move.exists {
		m.endMove(o.move, !wasOverLimit)
	}
	m.serve()

	m.reviewKeys()
	m.continueTopUp(o.key, o.topUp)
}

func (m *keyedModel) clear() { m.condemnBatch(m.ids(anyKey, isIdle), asCleared) }

func (m *keyedModel) remove(key int) {
	m.condemnBatch(m.ids(key, isIdle), asCleared)

	k := &m.keys[key]
	k.removes++
	k.isPrepared = false
	k.isInUse = false
	k.lentAt = 0
	m.forgetFailure(key)
}

// setLimits condemns the idle objects that are over lowered limits: the oldest of each key, and then any.
func (m *keyedModel) setLimits(maxTotal, maxActive int) {
	totalIsLower := rig.Limit(maxTotal) < rig.Limit(m.maxTotal)
	activeIsLower := maxActive < m.MaxActive
	m.maxTotal = maxTotal
	m.MaxActive = maxActive

	for key := range m.keys {
		k := &m.keys[key]
		k.surplus = (k.surplus || activeIsLower) && m.slots(key) > maxActive

		idle := m.ids(key, isIdle)
		m.condemnBatch(idle[:min(m.surplusOf(key), len(idle))], asSurplus)
	}

	m.surplus = (m.surplus || totalIsLower) && m.total() > rig.Limit(maxTotal)
	m.hasGrown = m.hasGrown && m.surplus
	m.condemnBatch(chooseSome(m.choices, m.surplusOfAll(), m.ids(anyKey, isIdle)), asSurplus)
}

// surplusOf returns how many more objects of a key a lowered MaxActive needs condemned.
func (m *keyedModel) surplusOf(key int) int {
	if !m.keys[key].surplus {
		return 0
	}

	return max(m.slots(key)-m.count(key, condemned)-m.MaxActive, 0)
}

// surplusOfAll is the same for MaxTotal.
func (m *keyedModel) surplusOfAll() int {
	if !m.surplus {
		return 0
	}

	return max(m.total()-m.count(anyKey, condemned)-m.maxTotal, 0)
}

func (m *keyedModel) noteFreedSlot(key int) {
	k := &m.keys[key]
	k.surplus = k.surplus && m.slots(key) > m.MaxActive
	m.surplus = m.surplus && m.total() > m.maxTotal
	m.hasGrown = m.hasGrown && m.surplus
}
