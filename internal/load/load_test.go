package load

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// unpooled dials for each call and has no cap, so what it does can be worked out by hand.
type unpooled struct{ dial Dial }

func openUnpooled(_ Settings, dial Dial) Pool { return unpooled{dial} }

func (p unpooled) Do(ctx context.Context, host string, use func(Conn) error) error {
	conn, err := p.dial(ctx, host)
	if err != nil {
		return err
	}
	defer conn.Close()

	return use(conn)
}

func (unpooled) Close() {}

// careless has one connection, which it dials with no deadline, lends whatever its state, and never closes.
type careless struct {
	dial Dial
	conn Conn
}

func openCareless(_ Settings, dial Dial) Pool { return &careless{dial: dial} }

func (p *careless) Do(_ context.Context, host string, use func(Conn) error) (err error) {
	if p.conn == nil {
		if p.conn, err = p.dial(context.Background(), host); err != nil {
			return err
		}
	}

	return use(p.conn)
}

func (*careless) Close() {}

// everySecond is ten calls of 100 ms, with dials of 20 ms.
func everySecond() Plan {
	return Plan{
		Settings: Settings{Size: 1},
		Servers:  Servers{Dial: 20 * ms},
		Streams:  []Stream{{Calls: 10, Gap: time.Second, Hosts: soundHosts(1), Work: Work{Mean: 100 * ms}}},
		Window:   10 * time.Second,
	}
}

func TestRunReportsWhatThePoolDid(t *testing.T) {
	for name, test := range map[string]struct {
		edit func(*Plan)
		open Opener
		want Result
	}{
		"all is well": {
			func(*Plan) {}, openUnpooled,
			Result{Share: 1, P99: 120 * ms, Calls: 10, Dials: 10, Peak: 1},
		},
		"capacity counts queries and not dials": {
			func(p *Plan) { p.OfCapacity = true }, openUnpooled,
			Result{Share: 0.1, P99: 120 * ms, Calls: 10, Dials: 10, Peak: 1},
		},
		"a reply at the deadline is too late": {
			func(p *Plan) { p.Streams[0].Deadline = 120 * ms }, openUnpooled,
			Result{Calls: 10, Expired: 10, Dials: 10, Peak: 1},
		},
		"a silent host holds a dial until the deadline": {
			func(p *Plan) {
				p.Streams[0].Hosts.Health = Silent
				p.Streams[0].Deadline = 2500 * ms
			}, openUnpooled,
			Result{Calls: 10, Expired: 10, Dials: 10, Peak: 3},
		},
		"a refusing host does not": {
			func(p *Plan) { p.Streams[0].Hosts.Health = Refusing }, openUnpooled,
			Result{Calls: 10, Dials: 10, Peak: 1},
		},
		"an outage fails the calls that it touches": {
			func(p *Plan) { p.Servers.Outage = Span{From: 2050 * ms, Until: 4500 * ms} }, openUnpooled,
			Result{Share: 0.7, P99: 120 * ms, Calls: 10, Recovery: 620 * ms, Dials: 10, Peak: 1},
		},
		"calls in the warm-up are not judged": {
			func(p *Plan) {
				p.Servers.Outage = Span{Until: 3 * time.Second}
				p.Warmup = 3 * time.Second
			}, openUnpooled,
			Result{Share: 1, P99: 120 * ms, Calls: 10, Recovery: 120 * ms, Dials: 10, Peak: 1},
		},
		"nor are those of the background": {
			func(p *Plan) {
				refused := Stream{Calls: 1, From: 500 * ms, Hosts: Hosts{Health: Refusing, Count: 1}, Background: true}
				p.Streams = append(p.Streams, refused)
			}, openUnpooled,
			Result{Share: 1, P99: 120 * ms, Calls: 11, Dials: 11, Peak: 1},
		},
		"a query that is cut short loses its connection": {
			func(p *Plan) {
				p.Servers.SlowFrom = 4 * time.Second
				p.Servers.SlowBy = 3
				p.Streams[0].Deadline = 200 * ms
			}, openCareless,
			Result{Share: 0.4, P99: 120 * ms, Calls: 10, Expired: 1, Dials: 1, Peak: 1, Open: 1, Leaked: 1},
		},
		"a loan after the deadline is late, and loses nothing": {
			func(p *Plan) {
				p.Servers.Dial = 500 * ms
				p.Streams[0].Deadline = 200 * ms
			}, openCareless,
			Result{Share: 0.9, P99: 100 * ms, Calls: 10, Expired: 1, LentLate: 1, Overrun: 300 * ms, Dials: 1, Peak: 1, Open: 1, Leaked: 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan := everySecond()
			test.edit(&plan)

			assert.Equal(t, test.want, Simulate(t, plan, test.open))
		})
	}
}

func TestArrivalsKeepTheirRateAndRepeat(t *testing.T) {
	plan := everySecond()
	plan.Streams = []Stream{{Rate: 500, Hosts: soundHosts(3), Work: Work{Mean: 10 * ms, Spread: Lognormal}}}

	result := Simulate(t, plan, openUnpooled)

	assert.InEpsilon(t, 5000, result.Calls, 0.05)
	assert.Equal(t, result, Simulate(t, plan, openUnpooled))
}

func TestWorkersCallAgainWhenAnswered(t *testing.T) {
	plan := everySecond()
	plan.Streams = []Stream{{Workers: 3, Hosts: soundHosts(1), Work: Work{Mean: 80 * ms}}}

	result := Simulate(t, plan, openUnpooled)

	assert.Equal(t, 300, result.Calls)
	assert.Equal(t, 3, result.Peak)
}

func TestEachSpreadKeepsTheMean(t *testing.T) {
	const draws = 100_000

	for _, spread := range spreads {
		random := rand.New(rand.NewPCG(1, 1))

		var sum time.Duration
		for range draws {
			sum += Work{Mean: time.Second, Spread: spread}.draw(random)
		}

		assert.InEpsilon(t, draws, sum.Seconds(), 0.02, spread)
	}
}

func TestMissesNamesEachShortfall(t *testing.T) {
	plan := Plan{
		Settings: Settings{Size: 8, Hosts: 4, MaxTotal: 16},
		Floor:    Floor{Share: 0.99, Dials: 5, CallsPerDial: 20, Recovery: time.Second, Impatient: 1, ClosesAll: true},
	}

	justEnough := Result{Share: 0.99, Calls: 100, Dials: 5, Recovery: time.Second, Expired: 1, Peak: 16}
	assert.Empty(t, plan.Misses(justEnough))

	neverBack := justEnough
	neverBack.Recovery = 0
	assert.Equal(t, []string{"never served again"}, plan.Misses(neverBack))

	tooLittle := Result{
		Share: 0.9899, Calls: 100, Dials: 6, Recovery: 2 * time.Second,
		Overrun: ms, LentLate: 2, Peak: 17, Open: 3, Leaked: 4,
	}
	assert.Equal(t, []string{
		"served 98.9%, under 99%",
		"6 dials, over 5",
		"6 dials for 100 calls, over 1 in 20",
		"3 connections still open",
		"served again after 2s, over 1s",
		"0 calls got their context's error, not 1",
		"a call ended 1ms late",
		"2 calls were lent a connection too late",
		"17 connections at once, over 16",
		"4 connections outlived the pool",
	}, plan.Misses(tooLittle))
}

func TestCeilingIsWhatIsAskedOrWhatFits(t *testing.T) {
	light := StandardOverload()
	light.Load = 0.5

	assert.InDelta(t, 0.5, light.Plan().Ceiling(), 1e-9)
	assert.Equal(t, 1.0, StandardOverload().Plan().Ceiling())
}

func TestGridVariesEveryKindWithoutRepeats(t *testing.T) {
	points := map[Case]bool{}
	kinds := map[string]bool{}
	for _, c := range Grid() {
		assert.False(t, points[c], Parameters(c))
		points[c] = true
		kinds[c.Name()] = true
	}

	for _, c := range Cases() {
		_, hasOnlyACount := c.(ComeAndGo)
		assert.True(t, kinds[c.Name()] || hasOnlyACount, c.Name())
	}
}

func TestHandlesAskForALostConnectionToBeDiscarded(t *testing.T) {
	discard := errors.New("discard")
	handles := Handles[int]{Dial: func(context.Context, string) (Conn, error) { return &simulatedConn{}, nil }}
	handle, err := handles.MakeOnly(t.Context())
	assert.NoError(t, err)

	failing := func(err error) error { return handles.Using(func(Conn) error { return err }, discard)(handle) }

	assert.ErrorIs(t, failing(ErrLost), discard)
	assert.NotErrorIs(t, failing(errRefused), discard)
}
