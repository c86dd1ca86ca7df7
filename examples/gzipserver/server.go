package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const maxBody = 16 << 20

type server struct {
	buffers *BufferPool
	writers *GzipPool
}

func newServer() *server { return &server{newBufferPool(), newGzipPool()} }

// close frees the idle objects now. Their timers would keep the pools until they were trimmed.
func (s *server) close() {
	s.buffers.Close()
	s.writers.Close()
}

func (s *server) routes() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(s.buffers.PrometheusCollector("buffers"), s.writers.PrometheusCollector("gzip"))

	mux := http.NewServeMux()
	mux.HandleFunc("POST /gzip", s.serveGzip)
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	return mux
}

// serveGzip holds a writer only while it compresses, so a slow client costs buffers and no more.
func (s *server) serveGzip(w http.ResponseWriter, r *http.Request) {
	plain, packed := s.buffers.Get(), s.buffers.Get()
	defer plain.Return()
	defer packed.Return()
	if !readBody(w, r, plain.Value()) {
		return
	}
	err := s.writers.Do(r.Context(), func(writer *gzip.Writer) error {
		return compress(writer, packed.Value(), plain.Value())
	})
	reply(w, packed.Value(), err)
}

// readBody answers the request itself if it fails.
func readBody(w http.ResponseWriter, r *http.Request, plain *bytes.Buffer) bool {
	_, err := plain.ReadFrom(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return err == nil
}

func compress(writer *gzip.Writer, packed, plain *bytes.Buffer) error {
	writer.Reset(packed)
	if _, err := writer.Write(plain.Bytes()); err != nil {
		return err
	}
	return writer.Close()
}

func reply(w http.ResponseWriter, packed *bytes.Buffer, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/gzip")
	w.Header().Set("Content-Length", strconv.Itoa(packed.Len()))
	_, _ = w.Write(packed.Bytes()) // fails only if the client has gone
}
