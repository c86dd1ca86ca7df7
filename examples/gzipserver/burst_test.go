package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

const burstSize = 100

// A burst is burstSize requests that are all in flight at once: no body arrives until every handler has asked for its own.
type burst struct {
	clients  [burstSize]burstClient
	inFlight sync.WaitGroup
}

type burstClient struct {
	body     heldBody
	request  *http.Request
	response httptest.ResponseRecorder // keeps no body
}

// A heldBody makes its first Read wait for that of every other body in the burst.
type heldBody struct {
	bytes.Reader
	inFlight *sync.WaitGroup
	isHeld   bool
}

func (b *heldBody) Read(p []byte) (int, error) {
	if b.isHeld {
		b.isHeld = false
		b.inFlight.Done()
		b.inFlight.Wait()
	}
	return b.Reader.Read(p)
}

func newBurst(tb testing.TB) *burst {
	b := new(burst)
	for i := range b.clients {
		client := &b.clients[i]
		client.body.inFlight = &b.inFlight
		client.request = httptest.NewRequestWithContext(tb.Context(), http.MethodPost, "/gzip", &client.body)
	}
	return b
}

// send has every client post body, and waits for the replies.
func (b *burst) send(tb testing.TB, handler http.HandlerFunc, body []byte) {
	var requests sync.WaitGroup
	b.inFlight.Add(burstSize)
	for i := range b.clients {
		client := &b.clients[i]
		client.body.Reset(body)
		client.body.isHeld = true
		client.response = httptest.ResponseRecorder{}

		requests.Go(func() {
			handler(&client.response, client.request)
			if client.response.Code != http.StatusOK {
				tb.Errorf("a request got status %d", client.response.Code)
			}
		})
	}
	requests.Wait()
}

func TestThePoolsKeepABurstsObjectsUntilDemandFalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const buffersPerRequest = 2
		s, clients := newTestServer(t), newBurst(t)

		for range 6 {
			clients.send(t, s.serveGzip, logLines(1, 1000))
			runtime.GC()
			runtime.GC()
			time.Sleep(5 * time.Second)
		}
		assert.EqualValues(t, burstSize*buffersPerRequest, s.buffers.Stats().Made)

		time.Sleep(30 * time.Second)
		assert.Zero(t, s.buffers.NumIdle())
		assert.Zero(t, s.writers.NumIdle())
	})
}
