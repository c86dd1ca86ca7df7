package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// logLines gives text that compresses about as well as a log does.
func logLines(seed uint64, size int) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	var text []byte
	for len(text) < size {
		text = fmt.Appendf(text, `{"user":%d,"path":"/items/%d","status":200}`+"\n", random.IntN(1e6), random.IntN(1e3))
	}
	return text[:size]
}

func gunzip(packed io.Reader) ([]byte, error) {
	reader, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

func post(handler http.Handler, body io.Reader) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/gzip", body))
	return response
}

func newTestServer(tb testing.TB) *server {
	s := newServer()
	tb.Cleanup(s.close)
	return s
}

func TestConcurrentClientsEachGetTheirOwnBody(t *testing.T) {
	s := newTestServer(t)
	site := httptest.NewServer(s.routes())
	defer site.Close()
	var clients sync.WaitGroup
	for client := range 16 {
		clients.Go(func() {
			for _, size := range []int{0, 100, maxKeptBuffer + 1, 10_000, 1} {
				sent := logLines(uint64(client), size)
				response, err := site.Client().Post(site.URL+"/gzip", "text/plain", bytes.NewReader(sent))
				if !assert.NoError(t, err) {
					return
				}
				got, err := gunzip(response.Body)
				response.Body.Close()
				assert.NoError(t, err)
				assert.True(t, bytes.Equal(sent, got), "client %d, size %d", client, size)
			}
		})
	}
	clients.Wait()
	site.Close() // waits for the handlers

	assert.LessOrEqual(t, int(s.writers.Stats().Made), runtime.GOMAXPROCS(0))
	assert.Zero(t, s.writers.NumActive()+s.buffers.NumActive())
}

func TestAnOversizedBufferIsDiscardedAndShowsInTheMetrics(t *testing.T) {
	routes := newTestServer(t).routes()
	for _, size := range []int{1000, 1000, maxKeptBuffer + 1} {
		require.Equal(t, http.StatusOK, post(routes, bytes.NewReader(logLines(1, size))).Code)
	}

	metrics := httptest.NewRecorder()
	routes.ServeHTTP(metrics, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	assert.Subset(t, strings.Split(metrics.Body.String(), "\n"), []string{
		`poolgen_borrows_total{pool="buffers"} 6`,
		`poolgen_objects_made_total{pool="buffers"} 2`,
		`poolgen_objects_destroyed_total{pool="buffers",reason="bad"} 1`,
		`poolgen_objects{pool="buffers",state="idle"} 1`,
		`poolgen_borrows_total{pool="gzip"} 3`,
		`poolgen_objects_made_total{pool="gzip"} 1`,
	})
}

func TestADiscardedBufferLetsGoOfItsMemory(t *testing.T) {
	lease := newTestServer(t).buffers.Get()
	buffer := lease.Value()
	buffer.Grow(maxKeptBuffer + 1)
	lease.Return()
	assert.Zero(t, buffer.Cap()) //poolgen:ignore the pool has dropped it
}

func TestABadBodyIsRefusedAndCostsNoLoan(t *testing.T) {
	s := newTestServer(t)
	assert.Equal(t, http.StatusRequestEntityTooLarge, post(s.routes(), bytes.NewReader(make([]byte, maxBody+1))).Code)
	assert.Equal(t, http.StatusBadRequest, post(s.routes(), iotest.ErrReader(io.ErrUnexpectedEOF)).Code)
	assert.Zero(t, s.buffers.NumActive())
}

func TestRequestsQueueForAWriterAndTheExcessIsShed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTestServer(t)
		require.NoError(t, s.writers.Reconfigure(func(c *GzipPoolConfig) { c.MaxActive, c.MaxWaiters = 1, 1 }))
		routes, busy := s.routes(), s.writers.Get()
		queued := make(chan int)
		go func() { queued <- post(routes, strings.NewReader("first")).Code }()
		synctest.Wait()

		assert.Equal(t, http.StatusServiceUnavailable, post(routes, strings.NewReader("second")).Code)
		busy.Return()
		assert.Equal(t, http.StatusOK, <-queued)
	})
}
