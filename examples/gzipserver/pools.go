package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"runtime"
)

// Buffer's Reset is bound by default.
//
//go:generate go tool poolgen -type bytes.Buffer -make new -passivate refuseOversized -destroy release -metrics prometheus -bench=false

// maxKeptBuffer stops one large request from leaving its memory in a buffer that small ones keep busy.
const maxKeptBuffer = 256 << 10

func refuseOversized(b *bytes.Buffer) error {
	if b.Cap() > maxKeptBuffer {
		return ErrBufferPoolDiscard
	}
	return nil
}

// release lets go of b's memory, as an idle gzip.Writer may still point to b.
func release(b *bytes.Buffer) { *b = bytes.Buffer{} }

// newBufferPool follows demand, as a request holds its buffers for as long as its client takes.
func newBufferPool() *BufferPool {
	return MustNewBufferPool(BufferPoolFactory{}, (*BufferPoolConfig).ForMemory)
}

// Close is no destroy: it ends a stream, and could write to a buffer that has
// been lent again.
//
//go:generate go tool poolgen -type compress/gzip.Writer -name Gzip -make newGzipWriter -destroy none -metrics prometheus -bench=false

func newGzipWriter() *gzip.Writer { return gzip.NewWriter(io.Discard) }

// newGzipPool follows demand up to a writer for each processor. They are large
// and never wait for I/O, so more would cost memory and compress no faster.
func newGzipPool() *GzipPool {
	return MustNewGzipPool(GzipPoolFactory{}, func(c *GzipPoolConfig) {
		c.ForMemory()
		c.MaxActive = runtime.GOMAXPROCS(0)
		c.MaxWaiters = 1000
	})
}
