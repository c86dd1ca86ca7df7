package affinity

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// askOften asks a given record, as under the race detector a sync.Pool loses items at random.
func askOften(p *processor, id StackID, times int) {
	for range times {
		p.answer(id)
	}
}

func hasHint(id StackID, number uint16) bool { return hint(id.place().Load()) == id.hintAt(number) }

func TestOnlyAGoroutineThatAsksAgainAndAgainGetsAHint(t *testing.T) {
	const first, second StackID = 1, 2
	p := &processor{number: 7}
	t.Cleanup(p.forgetAsker)

	for range asksToRetry {
		askOften(p, first, asksForHint-1)
		askOften(p, second, asksForHint-1)
		assert.False(t, hasHint(first, p.number) || hasHint(second, p.number))
	}

	askOften(p, first, asksForHint)
	assert.True(t, hasHint(first, p.number))
}

func TestTheNextGoroutineOnAProcessorTakesTheHintAway(t *testing.T) {
	const first, second StackID = 3, 4
	p := &processor{number: 7}

	askOften(p, first, asksForHint)
	askOften(p, second, 1)
	assert.False(t, hasHint(first, p.number))
}

func TestAHintOfAnotherProcessorIsLeftAlone(t *testing.T) {
	const mover, next StackID = 5, 6
	old, present := &processor{number: 7}, &processor{number: 8}

	askOften(old, mover, asksForHint)
	askOften(present, mover, asksForHint)
	askOften(old, next, 1)
	assert.True(t, hasHint(mover, present.number))
}

func TestALostHintIsLeftAgainButNotAtOnce(t *testing.T) {
	const id StackID = 7
	p := &processor{number: 7}

	askOften(p, id, asksForHint)
	id.place().Store(0)

	askOften(p, id, asksToRetry-1)
	assert.False(t, hasHint(id, p.number))

	askOften(p, id, 1)
	assert.True(t, hasHint(id, p.number))
}

// The collector may have taken the record that gave the hint, so nothing else would take it away.
func TestRenumberEndsTheCallersHintAtAnyDepthOfItsStack(t *testing.T) {
	const stale = 1 << 15 // no test deals so many numbers

	var atDepth func(calls int)
	atDepth = func(calls int) {
		id := CallersStack()
		id.place().Store(uint64(id.hintAt(stale)))

		Renumber()
		if hasMoved := CallersStack() != id; !hasMoved {
			assert.False(t, hasHint(id, stale))
		}

		if calls > 0 {
			atDepth(calls - 1)
		}
	}
	atDepth(100)
}
