package metrics

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	sdk "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
)

// newMeter gives a meter of the SDK, and a function that collects from it: a line
// for each instrument, and one for each point.
func newMeter(t *testing.T) (metric.Meter, func() []string) {
	reader := sdk.NewManualReader()
	return sdk.NewMeterProvider(sdk.WithReader(reader)).Meter("test"), func() (lines []string) {
		var collected metricdata.ResourceMetrics
		require.NoError(t, reader.Collect(t.Context(), &collected))
		for _, scope := range collected.ScopeMetrics {
			for _, m := range scope.Metrics {
				switch data := m.Data.(type) {
				case metricdata.Sum[int64]:
					lines = append(lines, sumLines(m, data)...)
				case metricdata.Sum[float64]:
					lines = append(lines, sumLines(m, data)...)
				case metricdata.Gauge[int64]:
					lines = append(lines, metricLines(m, "gauge", data.DataPoints)...)
				default:
					t.Errorf("%s is a %T", m.Name, m.Data)
				}
			}
		}
		return lines
	}
}

func sumLines[N int64 | float64](m metricdata.Metrics, sum metricdata.Sum[N]) []string {
	if sum.IsMonotonic {
		return metricLines(m, "counter", sum.DataPoints)
	}
	return metricLines(m, "updowncounter", sum.DataPoints)
}

func metricLines[N int64 | float64](m metricdata.Metrics, kind string, points []metricdata.DataPoint[N]) []string {
	lines := []string{fmt.Sprintf("# %s %s %s %s", m.Name, kind, m.Unit, m.Description)}
	for _, point := range points {
		lines = append(lines, fmt.Sprintf("%s{%s} %v", m.Name, point.Attributes.Encoded(attribute.DefaultEncoder()), point.Value))
	}
	return lines
}

func register(t *testing.T, meter metric.Meter, name string, pool interface {
	RegisterOTel(metric.Meter, string) (metric.Registration, error)
}) metric.Registration {
	registration, err := pool.RegisterOTel(meter, name)
	require.NoError(t, err)
	return registration
}

// Dashboards depend on the names in the file: lines may be added, and never changed.
func TestOTelGetsAllOfStats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		meter, collect := newMeter(t)
		register(t, meter, "busy", busyPool(t))

		want, err := os.ReadFile("testdata/otel.txt")
		require.NoError(t, err)
		assert.ElementsMatch(t, strings.FieldsFunc(string(want), func(r rune) bool { return r == '\r' || r == '\n' }), collect())
	})
}

func TestOTelGetsTheSignsOfOverload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		meter, collect := newMeter(t)
		register(t, meter, "main", overloadedPool(t))

		assert.Subset(t, collect(), []string{
			"poolgen.object.making{pool=main} 2",
			"poolgen.object.destroying{pool=main} 3",
			"poolgen.wait.sheds{pool=main} 4",
			"poolgen.borrow.refusals{pool=main} 5",
			"poolgen.make.time{pool=main} 7.5",

			// None of that counts in these.
			"poolgen.object.count{pool=main,state=active} 1",
			"poolgen.object.count{pool=main,state=idle} 0",
			"poolgen.wait.timeouts{pool=main} 0",
		})
	})
}

func TestPoolsShareInstrumentsAndAreReadAtEachCollection(t *testing.T) {
	primary, buffers := idlePools(t)
	replica := MustNewConnPool(ConnPoolFactory{})
	meter, collect := newMeter(t)
	register(t, meter, "primary", primary)
	register(t, meter, "replica", replica)
	register(t, meter, "buffers", buffers)
	const instruments, points = 18, 37
	require.Len(t, collect(), instruments+3*points)

	replica.Get() //poolgen:ignore it stays on loan
	assert.Subset(t, collect(), []string{
		"poolgen.object.count{pool=buffers,state=active} 0",
		"poolgen.object.count{pool=buffers,state=idle} 3",
		"poolgen.object.count{pool=primary,state=active} 0",
		"poolgen.object.count{pool=primary,state=idle} 2",
		"poolgen.object.count{pool=replica,state=active} 1",
		"poolgen.object.count{pool=replica,state=idle} 0",
		"poolgen.object.made{pool=primary} 2",
	})
}

func TestUnregisterRemovesOnlyItsOwnPool(t *testing.T) {
	conns, buffers := idlePools(t)
	meter, collect := newMeter(t)
	registration := register(t, meter, "conns", conns)
	register(t, meter, "buffers", buffers)
	require.Contains(t, collect(), "poolgen.object.made{pool=conns} 2")

	require.NoError(t, registration.Unregister())
	lines := collect()
	assert.Contains(t, lines, "poolgen.object.made{pool=buffers} 3")
	assert.NotContains(t, strings.Join(lines, "\n"), "pool=conns")
}

func TestOTelGetsTheCapOnlyWhileThereIsOne(t *testing.T) {
	conns, _ := idlePools(t)
	meter, collect := newMeter(t)
	register(t, meter, "main", conns)
	require.NoError(t, conns.Reconfigure(func(c *ConnPoolConfig) { c.MaxActive = 0 }))
	assert.Subset(t, collect(), []string{"poolgen.object.limit{pool=main} 0", "poolgen.object.peak{pool=main} 2"})

	require.NoError(t, conns.Reconfigure(func(c *ConnPoolConfig) { c.MaxActive = -1 }))
	assert.NotContains(t, strings.Join(collect(), "\n"), "poolgen.object.limit{")
}

var errRefused = errors.New("refused")

// refusingMeter fails to create one instrument.
type refusingMeter struct{ metric.Meter }

func (m refusingMeter) Int64ObservableCounter(name string, options ...metric.Int64ObservableCounterOption) (metric.Int64ObservableCounter, error) {
	if name == "poolgen.borrows" {
		return nil, errRefused
	}
	return m.Meter.Int64ObservableCounter(name, options...)
}

func TestAMetersErrorIsReturnedAndNothingIsRegistered(t *testing.T) {
	conns, _ := idlePools(t)
	meter, collect := newMeter(t)
	_, err := conns.RegisterOTel(refusingMeter{meter}, "conns")
	assert.ErrorIs(t, err, errRefused)
	assert.Empty(t, collect())
}
