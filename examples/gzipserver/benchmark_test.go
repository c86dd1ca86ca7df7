package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The handlers differ only in where their buffers and writer come from.
var implementations = []struct {
	name       string
	newHandler func(testing.TB) http.HandlerFunc
}{
	{"poolgen", func(tb testing.TB) http.HandlerFunc { return newTestServer(tb).serveGzip }},
	{"syncpool", newSyncPoolHandler},
	{"new", func(testing.TB) http.HandlerFunc { return serveWithNoPool }},
}

func newSyncPoolHandler(testing.TB) http.HandlerFunc {
	buffers := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	writers := sync.Pool{New: func() any { return newGzipWriter() }}
	put := func(b *bytes.Buffer) {
		if refuseOversized(b) == nil {
			b.Reset()
			buffers.Put(b)
		}
	}
	return func(w http.ResponseWriter, r *http.Request) {
		plain, packed := buffers.Get().(*bytes.Buffer), buffers.Get().(*bytes.Buffer)
		defer put(plain)
		defer put(packed)
		if !readBody(w, r, plain) {
			return
		}
		writer := writers.Get().(*gzip.Writer)
		err := compress(writer, packed, plain)
		writers.Put(writer)
		reply(w, packed, err)
	}
}

func serveWithNoPool(w http.ResponseWriter, r *http.Request) {
	plain, packed := new(bytes.Buffer), new(bytes.Buffer)
	if readBody(w, r, plain) {
		reply(w, packed, compress(newGzipWriter(), packed, plain))
	}
}

func TestEveryImplementationDoesTheSameWork(t *testing.T) {
	for _, impl := range implementations {
		handler := impl.newHandler(t)
		for seed := range uint64(3) {
			sent := logLines(seed, 1000)
			got, err := gunzip(post(handler, bytes.NewReader(sent)).Body)
			require.NoError(t, err, impl.name)
			assert.Equal(t, sent, got, impl.name)
		}
	}
}

type rewindableBody struct{ bytes.Reader }

func (*rewindableBody) Close() error { return nil }

// BenchmarkRequest calls the handler with no network, from a goroutine for each processor.
func BenchmarkRequest(b *testing.B) {
	for _, kib := range []int{1, 32} {
		sent := logLines(1, kib<<10)
		for _, impl := range implementations {
			b.Run(fmt.Sprintf("body=%dKiB/impl=%s", kib, impl.name), func(b *testing.B) {
				handler := impl.newHandler(b)
				b.ReportAllocs()
				b.RunParallel(func(pb *testing.PB) {
					body := new(rewindableBody)
					request := httptest.NewRequestWithContext(b.Context(), http.MethodPost, "/gzip", body)
					response := &httptest.ResponseRecorder{Code: http.StatusOK} // keeps no body
					for pb.Next() {
						body.Reset(sent)
						handler(response, request)
					}
					assert.Equal(b, http.StatusOK, response.Code)
				})
			})
		}
	}
}

// BenchmarkBurst gives the cost of a whole burst, and of the collections before it. Two of those empty a sync.Pool.
func BenchmarkBurst(b *testing.B) {
	sent := logLines(1, 1<<10)
	for _, collections := range []int{0, 2} {
		for _, impl := range implementations {
			b.Run(fmt.Sprintf("collections=%d/impl=%s", collections, impl.name), func(b *testing.B) {
				handler, clients := impl.newHandler(b), newBurst(b)
				clients.send(b, handler, sent) // fills the pools
				b.ReportAllocs()

				for b.Loop() {
					for range collections {
						runtime.GC()
					}
					clients.send(b, handler, sent)
				}
			})
		}
	}
}
