package forms

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/templates/internal/stepped"
)

// explore runs a new set of threads in each order, with one preemption.
func explore(t *testing.T, setUp func() []func()) (schedules int) {
	return stepped.Explore(t, 1, func(*testing.T) stepped.Trial {
		return stepped.Trial{Threads: setUp(), Check: func() {}}
	})
}

func TestEachFormTakesItsSteps(t *testing.T) {
	for name, form := range forms {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, 1, form.run(holding(1, 2)), "outside a trial")

			schedules := explore(t, func() []func() {
				c := holding(1, 2)
				return []func(){func() { assert.Equal(t, 1, form.run(c)) }, func() {}}
			})

			// The empty thread runs first, last, or at one of the steps.
			assert.Equal(t, form.steps, schedules-2)
		})
	}
}

func TestEveryReadyCaseIsTried(t *testing.T) {
	seen := map[int]bool{}
	explore(t, func() []func() {
		a, b := holding(1), holding(2)
		return []func(){func() {
			seen[either(a, b)] = true
			assert.Equal(t, 1, len(a)+len(b), "values left")
		}}
	})

	assert.Equal(t, map[int]bool{1: true, 2: true}, seen)
}

func TestEachSideWaitsForTheOther(t *testing.T) {
	explore(t, func() []func() {
		c := make(chan int, 1)
		sender := func() {
			send(c, 1)
			send(c, 2)
		}
		receiver := func() {
			assert.Equal(t, 1, receive(c))
			assert.Equal(t, 2, either(nil, c))
		}
		return []func(){sender, receiver}
	})
}

func TestAnUnbufferedSendIsNotPassedOver(t *testing.T) {
	explore(t, func() []func() {
		return []func(){func() { assert.Panics(t, func() { send(make(chan int), 1) }) }}
	})
}

func TestGoEvaluatesItsOperandsAtOnce(t *testing.T) {
	calls := 0
	note := func(values ...int) error {
		calls++
		assert.Equal(t, []int{1, 2}, values)
		return nil
	}

	schedules := explore(t, func() []func() { return []func(){func() { start(note) }} })
	assert.Equal(t, schedules, calls)
}

func TestANewGoroutineMayRunFirstOrLast(t *testing.T) {
	seen := map[int]bool{}
	explore(t, func() []func() { return []func(){func() { seen[race()] = true }} })

	assert.Equal(t, map[int]bool{0: true, 1: true}, seen)
}

func TestPositionsAreThoseOfTheSource(t *testing.T) {
	file, line := here(nil)
	assert.Contains(t, file, "testdata/forms/forms.go")

	source, err := os.ReadFile("forms.go")
	require.NoError(t, err)
	assert.Contains(t, strings.Split(string(source), "\n")[line-1], "// here")
}
